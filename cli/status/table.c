/* The listing for people. */
#include "status.h"

#include "duration.h"
#include "entry.h"
#include "report.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum column { PATH, STATE, MODE, AGE, TOKEN, HOST, PID, LABEL, COLUMNS };

static const char *const headings[COLUMNS] = {"PATH",  "STATE", "MODE", "AGE",
                                              "TOKEN", "HOST",  "PID",  "LABEL"};

struct row {
    char *cells[COLUMNS];
};

static char *cell(const char *text, size_t size)
{
    return size > 0 ? text_for_terminal(text, size) : formatted("-");
}

static char *word_cell(const char *text)
{
    return cell(text, text ? strlen(text) : 0);
}

static char *record_note(const zkl_entry *entry, int64_t now)
{
    char *note = entry->since_ms == 0
                     ? formatted("%s: no success yet", entry->node)
                     : formatted("%s: last success %s ago", entry->node,
                                 duration_format(later(0, now - entry->since_ms)).text);
    char *escaped = word_cell(note);

    free(note);
    return escaped;
}

static struct row make_row(const zkl_entry *entry, int64_t now)
{
    bool record = entry->role == ZKL_ROLE_RECORD;
    size_t label_size;
    const char *label = entry_label(entry, &label_size);

    return (struct row){{
        [PATH] = word_cell(entry->path),
        [STATE] = formatted("%s%s", entry_role(entry), entry->revoked ? ",revoked" : ""),
        [MODE] = word_cell(record ? "once" : entry_mode(entry)),
        [AGE] = word_cell(duration_format(entry_age(entry, now)).text),
        [TOKEN] = formatted("%" PRId64, entry->token),
        [HOST] = word_cell(entry->host),
        [PID] = entry->pid != 0 ? formatted("%" PRId64, entry->pid) : word_cell(NULL),
        [LABEL] = record ? record_note(entry, now) : cell(label, label_size),
    }};
}

static void print_and_free(struct row *rows, size_t count)
{
    int widths[COLUMNS] = {0};

    for (size_t i = 0; i < count; i++) {
        for (int column = 0; column < LABEL; column++)
            widths[column] = (int)later(widths[column], text_width(rows[i].cells[column]));
    }
    for (size_t i = 0; i < count; i++) {
        char **cells = rows[i].cells;
        for (int column = 0; column < LABEL; column++)
            printf("%s%*s", cells[column], widths[column] - text_width(cells[column]) + 2, "");
        puts(cells[LABEL]);
        for (int column = 0; column < COLUMNS; column++)
            free(cells[column]);
    }
    free(rows);
}

void status_print_table(const zkl_listing *listing, const struct options *options, int64_t now)
{
    size_t count = zkl_listing_count(listing);

    if (count == 0) {
        say(stdout, "nobody holds or waits for %s%s", options->path,
            options->recursive ? " or a lock below it" : "");
        return;
    }
    struct row *rows = allocated(calloc(count + 1, sizeof *rows));
    for (int column = 0; column < COLUMNS; column++)
        rows[0].cells[column] = word_cell(headings[column]);
    for (size_t i = 0; i < count; i++)
        rows[i + 1] = make_row(zkl_listing_entry(listing, i), now);
    print_and_free(rows, count + 1);
}
