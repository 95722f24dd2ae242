/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <zklock.h>

enum verb { VERB_RUN, VERB_ONCE, VERB_STATUS, VERB_BREAK, VERB_HELP, VERB_VERSION };

enum format { FORMAT_TABLE, FORMAT_JSON, FORMAT_PROMETHEUS };

/* Durations and numbers that were not given. */
#define UNSET (-1)

struct options {
    enum verb verb;
    bool verbose;
    char *path; /* the caller frees it, whatever options_parse() returns */

    /* Reaching ZooKeeper */
    const char *servers;
    const char *auth_file;
    int64_t session_timeout;
    int64_t connect_timeout;

    /* Running a command */
    char **command;
    char *shell_command[4]; /* what `command` points to after -c */
    const char *dialect;
    const char *label;
    int64_t permits;
    int64_t wait;
    int64_t conflict_status;
    int64_t max_hold;
    int64_t grace;
    zkl_mode mode;
    bool nonblock;
    bool close;
    bool reenter;

    /* once */
    int64_t fired; /* the wall clock when zklock started */
    int64_t every;
    int64_t offset;
    const char *key;
    int64_t retries;

    /* status */
    enum format format;
    bool recursive;
    bool watch;

    /* break */
    bool force;
    int64_t token;
};

/* Returns 0, or an exit status once the mistake has been reported. */
int options_parse(struct options *options, int argc, char **argv);

#endif
