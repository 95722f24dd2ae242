#include "options.h"

#include "duration.h"
#include "report.h"
#include "text.h"
#include "usage.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>

enum {
    SERVERS = UCHAR_MAX + 1,
    AUTH_FILE,
    SESSION_TIMEOUT,
    CONNECT_TIMEOUT,
    VERBOSE,
    PERMITS,
    DIALECT,
    LABEL,
    REENTER,
    MAX_HOLD,
    GRACE,
    EVERY,
    OFFSET,
    KEY,
    RETRY,
    JSON,
    PROMETHEUS,
    WATCH,
    TOKEN,
    FORCE
};

enum {
    RUN = 1 << VERB_RUN,
    ONCE = 1 << VERB_ONCE,
    STATUS = 1 << VERB_STATUS,
    BREAK = 1 << VERB_BREAK,
    ANY = RUN | ONCE | STATUS | BREAK
};

static const char *const verb_names[] = {"run", "once", "status", "break"};

static const struct specification {
    const char *name;
    int code;
    bool takes_value;
    int verbs;
} specifications[] = {
    {"exclusive", 'x', false, RUN | ONCE},
    {"exclusive", 'e', false, RUN | ONCE},
    {"shared", 's', false, RUN},
    {"nonblock", 'n', false, RUN | ONCE},
    {"nonblocking", 'n', false, RUN | ONCE},
    {"nb", 'n', false, RUN | ONCE},
    {"wait", 'w', true, RUN | ONCE | BREAK},
    {"timeout", 'w', true, RUN | ONCE | BREAK},
    {"conflict-exit-code", 'E', true, RUN | ONCE},
    {"close", 'o', false, RUN | ONCE},
    {"no-fork", 'F', false, ANY},
    {"unlock", 'u', false, ANY},
    {"command", 'c', false, ANY},
    {"help", 'h', false, ANY},
    {"version", 'V', false, ANY},
    {"verbose", VERBOSE, false, ANY},
    {"servers", SERVERS, true, ANY},
    {"auth-file", AUTH_FILE, true, ANY},
    {"session-timeout", SESSION_TIMEOUT, true, ANY},
    {"connect-timeout", CONNECT_TIMEOUT, true, ANY},
    {"permits", PERMITS, true, RUN},
    {"dialect", DIALECT, true, RUN | ONCE},
    {"label", LABEL, true, RUN | ONCE},
    {"reenter", REENTER, false, RUN},
    {"max-hold", MAX_HOLD, true, RUN | ONCE},
    {"grace", GRACE, true, RUN | ONCE},
    {"every", EVERY, true, ONCE},
    {"offset", OFFSET, true, ONCE},
    {"key", KEY, true, ONCE},
    {"retry", RETRY, true, ONCE},
    {"recursive", 'r', false, STATUS},
    {"json", JSON, false, STATUS},
    {"prometheus", PROMETHEUS, false, STATUS},
    {"watch", WATCH, false, STATUS},
    {"token", TOKEN, true, BREAK},
    {"force", FORCE, false, BREAK},
};

enum { SPECIFICATIONS = sizeof specifications / sizeof *specifications };

static const struct specification *specification_of(int code)
{
    const struct specification *found = specifications;

    while (found->code != code)
        found++;
    return found;
}

static int read_number(int code, int64_t lowest, int64_t highest, int64_t *out)
{
    char *end;

    errno = 0;
    *out = strtoll(optarg, &end, 10);
    if (errno == 0 && end != optarg && end[strspn(end, BLANKS)] == '\0' && *out >= lowest &&
        *out <= highest)
        return 0;
    return fail(EXIT_USAGE, "--%s cannot be '%s'; give a whole number from %" PRId64 " to %" PRId64,
                specification_of(code)->name, optarg, lowest, highest);
}

static int read_duration(int code, int64_t *out)
{
    bool negative = code == OFFSET && *optarg == '-';
    bool may_be_zero = code == 'w' || code == GRACE || code == OFFSET;

    if (!duration_parse(optarg + negative, out) || (*out == 0 && !may_be_zero))
        return fail(EXIT_USAGE, "--%s cannot be '%s'; give a duration such as 6, 0.5, 500ms or 1h",
                    specification_of(code)->name, optarg);
    if (negative)
        *out = -*out;
    return 0;
}

static int set_format(struct options *options, enum format format)
{
    if (options->format != FORMAT_TABLE && options->format != format)
        return fail(EXIT_USAGE, "--json and --prometheus exclude each other; give one of them");
    options->format = format;
    return 0;
}

static int set_flag(bool *flag)
{
    *flag = true;
    return 0;
}

static int set_text(const char **text)
{
    *text = optarg;
    return 0;
}

static int apply(struct options *options, int code)
{
    switch (code) {
    case 'x':
    case 'e':
    case 's':
        options->mode = code == 's' ? ZKL_SHARED : ZKL_EXCLUSIVE;
        return 0;
    case 'h':
    case 'V':
        options->verb = code == 'h' ? VERB_HELP : VERB_VERSION;
        return 0;
    case 'n':
        return set_flag(&options->nonblock);
    case 'w':
        return read_duration(code, &options->wait);
    case 'E':
        return read_number(code, 0, 255, &options->conflict_status);
    case 'o':
        return set_flag(&options->close);
    case 'F':
        return fail(EXIT_USAGE, "-F cannot work, since " NEEDS_A_KEEPER "; leave it out");
    case 'u':
        return fail(EXIT_USAGE, "-u cannot work, since " NEEDS_A_KEEPER
                                "; the lock ends with its command, or by zklock break");
    case 'c':
        return fail(EXIT_USAGE, "-c belongs after the path; write zklock /PATH -c STRING");
    case VERBOSE:
        return set_flag(&options->verbose);
    case SERVERS:
        return set_text(&options->servers);
    case AUTH_FILE:
        return set_text(&options->auth_file);
    case SESSION_TIMEOUT:
        return read_duration(code, &options->session_timeout);
    case CONNECT_TIMEOUT:
        return read_duration(code, &options->connect_timeout);
    case PERMITS:
        return read_number(code, 1, ZKL_MAX_PERMITS, &options->permits);
    case DIALECT:
        return set_text(&options->dialect);
    case LABEL:
        return set_text(&options->label);
    case REENTER:
        return set_flag(&options->reenter);
    case MAX_HOLD:
        return read_duration(code, &options->max_hold);
    case GRACE:
        return read_duration(code, &options->grace);
    case EVERY:
        return read_duration(code, &options->every);
    case OFFSET:
        return read_duration(code, &options->offset);
    case KEY:
        return set_text(&options->key);
    case RETRY:
        return read_number(code, 0, INT_MAX, &options->retries);
    case 'r':
        return set_flag(&options->recursive);
    case JSON:
        return set_format(options, FORMAT_JSON);
    case PROMETHEUS:
        return set_format(options, FORMAT_PROMETHEUS);
    case WATCH:
        return set_flag(&options->watch);
    case TOKEN:
        return read_number(code, 1, INT64_MAX, &options->token);
    default:
        return set_flag(&options->force);
    }
}

struct parser {
    int argc;
    char **argv;
    struct option long_options[SPECIFICATIONS + 1];
    bool given[SPECIFICATIONS];
};

static int refuse_option(const char *argument)
{
    if (strncmp(argument, "--", 2) != 0)
        return fail(EXIT_USAGE, "there is no option -%c; see zklock --help", optopt);

    /* The value may be a secret that somebody tried to pass. */
    int name_length = (int)strcspn(argument, "=");
    if (optopt != 0)
        return fail(EXIT_USAGE, "%.*s takes no value; leave it out", name_length, argument);
    return fail(EXIT_USAGE, "%.*s is unknown or ambiguous; see zklock --help", name_length,
                argument);
}

/* Reads up to the next word that is no option. */
static int read_options(struct parser *parser, struct options *options)
{
    int status = 0;

    while (status == 0 && options->verb < VERB_HELP) {
        const char *argument = parser->argv[optind];
        int code = getopt_long(parser->argc, parser->argv, "+:xesnw:E:oFuchVr",
                               parser->long_options, NULL);
        if (code == -1)
            break;
        if (code == '?')
            return refuse_option(argument);
        if (code == ':')
            return fail(EXIT_USAGE, "%s needs a value; see zklock --help", argument);
        parser->given[specification_of(code) - specifications] = true;
        status = apply(options, code);
    }
    return status;
}

/* Options may stand on either side of the verb, and after a path that no command follows. */
static int read_verb_and_path(struct parser *parser, struct options *options)
{
    int status = read_options(parser, options);

    for (enum verb verb = VERB_ONCE; status == 0 && verb <= VERB_BREAK; verb++) {
        const char *word = parser->argv[optind];
        if (options->verb == VERB_RUN && word && strcmp(word, verb_names[verb]) == 0) {
            options->verb = verb;
            optind++;
            status = read_options(parser, options);
        }
    }
    if (status != 0 || optind == parser->argc)
        return status;
    options->path = usage_tidy_path(parser->argv[optind++]);
    if (options->verb == VERB_STATUS || options->verb == VERB_BREAK)
        return read_options(parser, options);
    return 0;
}

static int check_verb_takes_options(const struct parser *parser, enum verb verb)
{
    for (size_t i = 0; i < SPECIFICATIONS; i++) {
        int verbs = specifications[i].verbs;
        if (!parser->given[i] || verbs & (1 << verb))
            continue;
        if (verb == VERB_RUN)
            return fail(EXIT_USAGE, "--%s belongs to another form; write zklock %s --%s ...",
                        specifications[i].name, verb_names[ffs(verbs) - 1], specifications[i].name);
        return fail(EXIT_USAGE, "zklock %s takes no --%s; leave it out", verb_names[verb],
                    specifications[i].name);
    }
    return 0;
}

static const char *environment(const char *name)
{
    const char *value = getenv(name);

    return value && *value != '\0' ? value : NULL;
}

static int read_command(struct options *options, char **words)
{
    if (*words && (strcmp(*words, "-c") == 0 || strcmp(*words, "--command") == 0)) {
        if (!words[1] || words[2])
            return fail(EXIT_USAGE, "%s takes exactly one argument; put the command in quotes",
                        *words);
        const char *shell = environment("SHELL");
        options->shell_command[0] = (char *)(shell ? shell : _PATH_BSHELL);
        options->shell_command[1] = "-c";
        options->shell_command[2] = words[1];
        options->command = options->shell_command;
        return 0;
    }
    if (*words && strcmp(*words, "--") == 0)
        words++;
    else if (*words && **words == '-')
        return fail(EXIT_USAGE, "options end at the path; put %.*s before %s",
                    (int)strcspn(*words, "="), *words, options->path);
    if (!*words)
        return fail(EXIT_USAGE, "the command is missing; write zklock %s COMMAND", options->path);
    options->command = words;
    return 0;
}

static int read_rest(struct options *options, char **words)
{
    if (options->verb == VERB_RUN || options->verb == VERB_ONCE)
        return read_command(options, words);
    if (*words)
        return fail(EXIT_USAGE, "zklock %s takes one path; leave out '%s'",
                    verb_names[options->verb], *words);
    return 0;
}

int options_parse(struct options *options, int argc, char **argv)
{
    struct parser parser = {.argc = argc, .argv = argv};

    *options = (struct options){
        .servers = environment("ZKLOCK_SERVERS"),
        .auth_file = environment("ZKLOCK_AUTH_FILE"),
        .session_timeout = UNSET,
        .connect_timeout = 10000,
        .permits = UNSET,
        .wait = UNSET,
        .conflict_status = 1,
        .max_hold = UNSET,
        .grace = UNSET,
        .fired = wall_time(),
        .every = UNSET,
        .token = UNSET,
    };
    for (size_t i = 0; i < SPECIFICATIONS; i++) {
        const struct specification *option = &specifications[i];
        parser.long_options[i] =
            (struct option){option->name, option->takes_value, NULL, option->code};
    }

    int status = read_verb_and_path(&parser, options);
    if (status != 0 || options->verb >= VERB_HELP)
        return status;
    if (options->nonblock)
        options->wait = 0;
    status = usage_check_path(options->path);
    if (status == 0)
        status = check_verb_takes_options(&parser, options->verb);
    if (status == 0)
        status = usage_check_combination(options);
    return status != 0 ? status : read_rest(options, argv + optind);
}
