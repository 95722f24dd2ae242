/* What the benchmark's C programs share. They give up at the first error: a run that went wrong
 * has no figure. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_SECOND INT64_C(1000000000)

/* The clock of Java's nanoTime and Python's monotonic_ns, the same in every process. */
static inline int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND};
}

static inline void sleep_until(int64_t ns)
{
    struct timespec end = to_timespec(ns);

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

static inline void *allocated(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

static inline int64_t parse_count(const char *text)
{
    char *end;
    int64_t count = strtoll(text, &end, 10);

    if (end == text || *end || count < 0)
        errx(EXIT_FAILURE, "'%s' is not a count", text);
    return count;
}

#endif
