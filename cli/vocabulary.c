#include "vocabulary.h"

#include "duration.h"
#include "report.h"
#include "text.h"
#include "usage.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN = 1 << VERB_RUN,
    ONCE = 1 << VERB_ONCE,
    STATUS = 1 << VERB_STATUS,
    BREAK = 1 << VERB_BREAK,
    ANY = RUN | ONCE | STATUS | BREAK
};

#define SETS(name) .member = offsetof(struct options, name)

const struct known_option known_options[] = {
    {"exclusive", "xe", RUN | ONCE, KIND_MODE, .choice = ZKL_EXCLUSIVE},
    {"shared", "s", RUN, KIND_MODE, .choice = ZKL_SHARED},
    {"nonblock", "n", RUN | ONCE, KIND_FLAG, SETS(nonblock)},
    {"nonblocking", "n", RUN | ONCE, KIND_FLAG, SETS(nonblock)},
    {"nb", "n", RUN | ONCE, KIND_FLAG, SETS(nonblock)},
    {"wait", "w", RUN | ONCE | BREAK, KIND_DURATION, SETS(wait)},
    {"timeout", "w", RUN | ONCE | BREAK, KIND_DURATION, SETS(wait)},
    {"conflict-exit-code", "E", RUN | ONCE, KIND_NUMBER, SETS(conflict_status), .highest = 255},
    {"close", "o", RUN | ONCE, KIND_FLAG, SETS(close)},
    {"no-fork", "F", ANY, KIND_REFUSED,
     .refusal = "-F cannot work, since " NEEDS_A_KEEPER "; leave it out"},
    {"unlock", "u", ANY, KIND_REFUSED,
     .refusal = "-u cannot work, since " NEEDS_A_KEEPER
                "; the lock ends with its command, or by zklock break"},
    {"command", "c", ANY, KIND_REFUSED,
     .refusal = "-c belongs after the path; write zklock /PATH -c STRING"},
    {"help", "h", ANY, KIND_VERB, .choice = VERB_HELP},
    {"version", "V", ANY, KIND_VERB, .choice = VERB_VERSION},
    {"verbose", "", ANY, KIND_FLAG, SETS(verbose)},

    {"servers", "", ANY, KIND_TEXT, SETS(servers)},
    {"auth-file", "", ANY, KIND_TEXT, SETS(auth_file)},
    {"session-timeout", "", ANY, KIND_DURATION, SETS(session_timeout), .lowest = 1},
    {"connect-timeout", "", ANY, KIND_DURATION, SETS(connect_timeout), .lowest = 1},

    {"permits", "", RUN, KIND_NUMBER, SETS(permits), .lowest = 1, .highest = ZKL_MAX_PERMITS},
    {"dialect", "", RUN | ONCE, KIND_TEXT, SETS(dialect)},
    {"label", "", RUN | ONCE, KIND_TEXT, SETS(label)},
    {"reenter", "", RUN, KIND_FLAG, SETS(reenter)},
    {"max-hold", "", RUN | ONCE, KIND_DURATION, SETS(max_hold), .lowest = 1},
    {"grace", "", RUN | ONCE, KIND_DURATION, SETS(grace)},

    {"every", "", ONCE, KIND_DURATION, SETS(every), .lowest = 1},
    {"offset", "", ONCE, KIND_DURATION, SETS(offset), .lowest = INT64_MIN},
    {"key", "", ONCE, KIND_TEXT, SETS(key)},
    {"retry", "", ONCE, KIND_NUMBER, SETS(retries), .highest = INT_MAX},

    {"recursive", "r", STATUS, KIND_FLAG, SETS(recursive)},
    {"json", "", STATUS, KIND_FORMAT, .choice = FORMAT_JSON},
    {"prometheus", "", STATUS, KIND_FORMAT, .choice = FORMAT_PROMETHEUS},
    {"watch", "", STATUS, KIND_FLAG, SETS(watch)},

    {"token", "", BREAK, KIND_NUMBER, SETS(token), .lowest = 1, .highest = INT64_MAX},
    {"force", "", BREAK, KIND_FLAG, SETS(force)},
};

static_assert(sizeof known_options / sizeof *known_options == KNOWN_OPTIONS,
              "KNOWN_OPTIONS counts the table");

static int read_number(const struct known_option *option, const char *value, int64_t *out)
{
    char *end;

    errno = 0;
    *out = strtoll(value, &end, 10);
    bool whole = errno == 0 && end != value && end[strspn(end, BLANKS)] == '\0';
    if (whole && *out >= option->lowest && *out <= option->highest)
        return 0;
    return fail(EXIT_USAGE, "--%s cannot be '%s'; give a whole number from %" PRId64 " to %" PRId64,
                option->name, value, option->lowest, option->highest);
}

static int read_duration(const struct known_option *option, const char *value, int64_t *out)
{
    if (duration_parse(value, out) && *out >= option->lowest)
        return 0;
    return fail(EXIT_USAGE, "--%s cannot be '%s'; give a duration such as 6, 0.5, 500ms or 1h",
                option->name, value);
}

static int choose_format(struct options *options, enum format format)
{
    if (options->format != FORMAT_TABLE && options->format != format)
        return fail(EXIT_USAGE, "--json and --prometheus exclude each other; give one of them");
    options->format = format;
    return 0;
}

bool option_takes_value(const struct known_option *option)
{
    enum option_kind kind = option->kind;

    return kind == KIND_TEXT || kind == KIND_NUMBER || kind == KIND_DURATION;
}

int option_apply(const struct known_option *option, const char *value, struct options *options)
{
    void *member = (char *)options + option->member;

    switch (option->kind) {
    case KIND_FLAG:
        *(bool *)member = true;
        break;
    case KIND_TEXT:
        *(const char **)member = value;
        break;
    case KIND_MODE:
        options->mode = (zkl_mode)option->choice;
        break;
    case KIND_VERB:
        options->verb = (enum verb)option->choice;
        break;
    case KIND_NUMBER:
        return read_number(option, value, member);
    case KIND_DURATION:
        return read_duration(option, value, member);
    case KIND_FORMAT:
        return choose_format(options, (enum format)option->choice);
    case KIND_REFUSED:
        return fail(EXIT_USAGE, "%s", option->refusal);
    }
    return 0;
}
