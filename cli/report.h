/* Exit statuses, and the one line on stderr that goes with each. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <stdio.h>

enum {
    EXIT_USAGE = 64,
    EXIT_CANNOT_EXECUTE = 69,
    EXIT_SYSTEM = 71,
    EXIT_UNREACHABLE = 75,
    EXIT_LOST = 76,
    EXIT_DENIED = 77,
    EXIT_CONFIGURATION = 78,
    EXIT_MAX_HOLD = 124,
    EXIT_SIGNALED = 128
};

/* Both print one line, whatever the arguments hold. */
__attribute__((format(printf, 2, 3))) void say(FILE *stream, const char *format, ...);
__attribute__((format(printf, 2, 3))) int fail(int status, const char *format, ...);

/* Report the library's latest failure or errno, and return the exit status for it. */
int fail_library(int result);
int fail_system(const char *action);

/* Returns 0 if all that was printed to stdout has been written, or else reports why not. */
int flush_output(void);

/* Exits if `memory` is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);

#endif
