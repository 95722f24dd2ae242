/* The words of the command line: which options there are, and what each does to struct options. */
#ifndef CLI_VOCABULARY_H
#define CLI_VOCABULARY_H

#include "options.h"

#include <stddef.h>

enum option_kind {
    KIND_FLAG,     /* sets a bool */
    KIND_TEXT,     /* sets a const char * */
    KIND_NUMBER,   /* sets an int64_t, from `lowest` to `highest` */
    KIND_DURATION, /* sets an int64_t, from `lowest` */
    KIND_MODE,     /* these three set their enum to `choice` */
    KIND_FORMAT,
    KIND_VERB,
    KIND_REFUSED /* flock has it, and `refusal` says why we do not */
};

struct known_option {
    const char *name;
    const char *letters; /* its short forms */
    int verbs;           /* a bit for each verb that takes it */
    enum option_kind kind;
    size_t member; /* an offset in struct options */
    int64_t lowest;
    int64_t highest;
    int choice;
    const char *refusal;
};

enum { KNOWN_OPTIONS = 35 };

extern const struct known_option known_options[];

bool option_takes_value(const struct known_option *option);

/* Returns 0, or an exit status once the mistake has been reported. */
int option_apply(const struct known_option *option, const char *value, struct options *options);

#endif
