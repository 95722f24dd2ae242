/* Virtual time, chance and memory for one run. All of it follows from the seed. */
#ifndef SIM_WORLD_H
#define SIM_WORLD_H

#include "core/instant.h"

#include <stdbool.h>
#include <stddef.h>

enum weather {
    WEATHER_CALM,     /* only an operator interferes */
    WEATHER_ORDINARY, /* outages shorter than T/3, which no hold may notice */
    WEATHER_STORMY
};

struct world {
    uint64_t seed;
    bool trace;
    instant now;
    enum weather weather;
    duration timeout; /* T */
    duration tick;
    duration latency; /* the longest delay of a healthy link */
    bool numbers_ran_out;

    bool in_core;
    unsigned allocation_failures; /* in a thousand */
    long allocations;             /* that the core has not freed */
};

extern struct world world;

void world_reset(uint64_t seed);

/* Runs the next event, unless there is none by `end`. */
bool world_step(instant end);
void schedule(instant when, void (*run)(void *subject), void *subject);

/* Zeroed, and valid until the next reset. */
void *world_allocate(size_t size);
char *world_copy(const char *text, size_t size);

int64_t random_below(int64_t bound);
bool one_in(int64_t count);
duration random_latency(void);

/* When something sent now arrives on a link that keeps order, and whose last arrival is `*last`. */
instant arrival(instant *last, duration delay);

__attribute__((format(printf, 1, 2))) void trace(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void violation(const char *format, ...);

#endif
