/* The grammar of the command line: where options, the verb, the path and the command stand. */
#include "options.h"

#include "duration.h"
#include "report.h"
#include "usage.h"
#include "vocabulary.h"

#include <getopt.h>
#include <limits.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>

static const char *const verb_names[] = {"run", "once", "status", "break"};

struct parser {
    int argc;
    char **argv;
    struct option long_options[KNOWN_OPTIONS + 1];
    bool given[KNOWN_OPTIONS];
    bool options_ended; /* by -- */
};

/* What getopt_long() returns for an option. Synonyms share their letter, so an abbreviation that
 * fits several of them is not ambiguous. */
static int code_of(int index)
{
    char letter = *known_options[index].letters;

    return letter != '\0' ? letter : UCHAR_MAX + 1 + index;
}

static int index_of(int code)
{
    int index = 0;

    while (code != code_of(index) &&
           (code > UCHAR_MAX || !strchr(known_options[index].letters, code)))
        index++;
    return index;
}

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

static int read_option(struct parser *parser, struct options *options)
{
    const char *argument = parser->argv[optind];
    int code =
        getopt_long(parser->argc, parser->argv, "+:xesnw:E:oFuchVr", parser->long_options, NULL);

    if (code == '?')
        return refuse_option(argument);
    if (code == ':')
        return fail(EXIT_USAGE, "%s needs a value; see zklock --help", argument);
    int index = index_of(code);
    parser->given[index] = true;
    return option_apply(&known_options[index], optarg, options);
}

static bool is_option(const char *word)
{
    return word && word[0] == '-' && word[1] != '\0';
}

/* Reads up to the next word that is no option. getopt_long() never sees a --, because it would go
 * back to that place in each later call. */
static int read_options(struct parser *parser, struct options *options)
{
    int status = 0;

    while (status == 0 && options->verb < VERB_HELP && !parser->options_ended &&
           is_option(parser->argv[optind])) {
        parser->options_ended = strcmp(parser->argv[optind], "--") == 0;
        if (parser->options_ended)
            optind++;
        else
            status = read_option(parser, options);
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
    for (int i = 0; i < KNOWN_OPTIONS; i++) {
        const struct known_option *option = &known_options[i];
        if (!parser->given[i] || option->verbs & (1 << verb))
            continue;
        if (verb == VERB_RUN)
            return fail(EXIT_USAGE, "--%s belongs to another form; write zklock %s --%s ...",
                        option->name, verb_names[ffs(option->verbs) - 1], option->name);
        return fail(EXIT_USAGE, "zklock %s takes no --%s; leave it out", verb_names[verb],
                    option->name);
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

static struct options defaults(void)
{
    return (struct options){
        .servers = environment("ZKLOCK_SERVERS"),
        .auth_file = environment("ZKLOCK_AUTH_FILE"),
        .session_timeout = UNSET,
        .connect_timeout = 10000,
        .dialect = "curator",
        .permits = UNSET,
        .wait = UNSET,
        .conflict_status = 1,
        .max_hold = UNSET,
        .grace = UNSET,
        .fired = wall_time(),
        .every = UNSET,
        .token = UNSET,
    };
}

int options_parse(struct options *options, int argc, char **argv)
{
    struct parser parser = {.argc = argc, .argv = argv};

    *options = defaults();
    for (int i = 0; i < KNOWN_OPTIONS; i++) {
        const struct known_option *option = &known_options[i];
        parser.long_options[i] =
            (struct option){option->name, option_takes_value(option), NULL, code_of(i)};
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
