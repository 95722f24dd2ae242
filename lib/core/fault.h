/* A result, and the line that explains it to a person. */
#ifndef CORE_FAULT_H
#define CORE_FAULT_H

#include "core/message.h"

#include <zklock.h>

struct fault {
    int code; /* ZKL_OK or a ZKL_E* code */
    char detail[320];
};

/* For a path in a detail: a long one must not push out the cause. */
#define PATH_FORMAT "%.160s"

/* Returns `code`. Whatever the arguments hold, the detail is one printable line of UTF-8. */
__attribute__((format(printf, 3, 4))) int fault_set(struct fault *fault, int code,
                                                    const char *format, ...);

/* The server refused to `verb` at `path`. */
int fault_from_reply(struct fault *fault, const struct reply *reply, const char *verb,
                     const char *path);

int fault_no_memory(struct fault *fault);
int fault_closed(struct fault *fault);

#endif
