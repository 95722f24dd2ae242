/* Times and durations, all in milliseconds. */
#ifndef CLI_DURATION_H
#define CLI_DURATION_H

#include <stdbool.h>
#include <stdint.h>

#define NEVER INT64_MAX

typedef struct {
    char text[32];
} duration_text;

/* Reads "6", "0.5", "500ms", "10s", "5m", "1h30m" or "-1d". Part of a millisecond counts as one. */
bool duration_parse(const char *text, int64_t *out);

/* For people: "250ms", "3.75s", "12m05s", "2d03h". */
duration_text duration_format(int64_t duration);

/* The clock that leases run on, which counts time spent in suspend. */
int64_t boot_time(void);

/* Since 1970. */
int64_t wall_time(void);

static inline int64_t earlier(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

static inline int64_t later(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

#endif
