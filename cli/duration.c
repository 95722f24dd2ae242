#include "duration.h"

#include "text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* Keeps every sum of a time and a duration far from overflow. */
static const double longest = 365000.0 * DAY;

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Consumes a unit and returns its length, or 0 if there is none. */
static int take_unit(const char **text)
{
    static const struct {
        const char *name;
        int length;
    } units[] = {{"ms", 1}, {"min", MINUTE}, {"m", MINUTE}, {"s", SECOND}, {"h", HOUR}, {"d", DAY}};

    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        size_t size = strlen(units[i].name);
        if (strncmp(*text, units[i].name, size) == 0) {
            *text += size;
            return units[i].length;
        }
    }
    return 0;
}

/* Consumes a decimal number. strtod() alone would also take "inf", a sign and hexadecimal. */
static bool take_number(const char **text, double *out)
{
    char *end;

    if (strspn(*text, "0123456789.") == 0 || strncasecmp(*text, "0x", 2) == 0)
        return false;
    *out = strtod(*text, &end);
    if (end == *text)
        return false;
    *text = end;
    return true;
}

bool duration_parse(const char *text, int64_t *out)
{
    double total = 0;
    bool first = true;

    text = skip_blanks(text);
    bool negative = *text == '-';
    text += negative;
    do {
        double number;
        if (!take_number(&text, &number))
            return false;
        text = skip_blanks(text);
        int unit = take_unit(&text);
        text = skip_blanks(text);
        if (unit == 0 && (!first || *text != '\0'))
            return false;
        total += number * (unit == 0 ? SECOND : unit);
        first = false;
    } while (*text != '\0');

    if (total > longest)
        return false;
    *out = total > 0 && total < 1 ? 1 : (int64_t)(total + 0.999);
    if (negative)
        *out = -*out;
    return true;
}

duration_text duration_format(int64_t duration)
{
    duration_text out;

    if (duration < SECOND)
        snprintf(out.text, sizeof out.text, "%dms", (int)duration);
    else if (duration < MINUTE)
        snprintf(out.text, sizeof out.text, "%.3gs", (double)duration / SECOND);
    else if (duration < HOUR)
        snprintf(out.text, sizeof out.text, "%dm%02ds", (int)(duration / MINUTE),
                 (int)(duration % MINUTE / SECOND));
    else if (duration < DAY)
        snprintf(out.text, sizeof out.text, "%dh%02dm", (int)(duration / HOUR),
                 (int)(duration % HOUR / MINUTE));
    else
        snprintf(out.text, sizeof out.text, "%" PRId64 "d%02dh", duration / DAY,
                 (int)(duration % DAY / HOUR));
    return out;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

int64_t boot_time(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

int64_t wall_time(void)
{
    return read_clock(CLOCK_REALTIME);
}
