#include "report.h"

#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zklock.h>

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments)
{
    char *text;

    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

__attribute__((format(printf, 2, 0))) static void say_list(FILE *stream, const char *format,
                                                           va_list arguments)
{
    char *message = format_list(format, arguments);
    char *line = text_for_terminal(message, strlen(message));

    fprintf(stream, "zklock: %s\n", line);
    fflush(stream);
    free(line);
    free(message);
}

void say(FILE *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(stream, format, arguments);
    va_end(arguments);
}

int fail(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say_list(stderr, format, arguments);
    va_end(arguments);
    return status;
}

char *formatted(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

int fail_library(int result)
{
    static const struct {
        int result;
        int status;
        const char *mend;
    } meanings[] = {
        {ZKL_EINVAL, EXIT_USAGE, "see zklock --help"},
        {ZKL_EUNAVAILABLE, EXIT_UNREACHABLE,
         "check --servers or ZKLOCK_SERVERS, and that ZooKeeper is running"},
        {ZKL_ELOST, EXIT_UNREACHABLE, "the command was not started, so try again"},
        {ZKL_EAUTH, EXIT_DENIED, "credentials come from --auth-file or ZKLOCK_AUTH_FILE"},
        {ZKL_EDIALECT, EXIT_CONFIGURATION, "choose it with --dialect"},
        {ZKL_EPERMITS, EXIT_CONFIGURATION, "give every user of the path the same --permits"},
        {ZKL_ECLOCK, EXIT_CONFIGURATION, "set the clock that is wrong"},
        {ZKL_ENOTSUP, EXIT_CONFIGURATION, "use a zklock built with a ZooKeeper client that has it"},
        {ZKL_ENOMEM, EXIT_SYSTEM, "check ulimit -a"},
    };

    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++) {
        if (meanings[i].result == result)
            return fail(meanings[i].status, "%s; %s", zkl_error_detail(), meanings[i].mend);
    }
    return fail(EXIT_CONFIGURATION, "%s", zkl_error_detail());
}

int fail_system(const char *action)
{
    return fail(EXIT_SYSTEM, "cannot %s: %s", action, strerror(errno));
}

int flush_output(void)
{
    return fflush(stdout) != 0 || ferror(stdout) ? fail_system("write the output") : 0;
}

void *allocated(void *memory)
{
    if (!memory) {
        fputs("zklock: out of memory\n", stderr);
        _Exit(EXIT_SYSTEM);
    }
    return memory;
}
