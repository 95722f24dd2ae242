/* Runs the shipped core, for several clients, against a model of an ensemble in virtual time.
 *
 *   simulate [FIRST COUNT]   that many seeds; by default $SIM_SEEDS or 20,000, from 1
 *   simulate --trace SEED    one seed, with all that happens in it */
#include "checker.h"
#include "faults.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Once the faults have stopped, this many session timeouts must see all the work through. */
#define TIME_TO_FINISH 60

static void choose_conditions(void)
{
    static const enum weather weathers[] = {WEATHER_CALM, WEATHER_ORDINARY, WEATHER_STORMY,
                                            WEATHER_STORMY, WEATHER_STORMY};
    world.weather = weathers[random_below(sizeof weathers / sizeof *weathers)];
    world.timeout = SECOND + random_below(2 * SECOND);
    world.tick = one_in(4) ? world.timeout / 10 : world.timeout / 2;
    world.latency = 50 * MICROSECOND + random_below(2 * MILLISECOND);
    tree_reset(one_in(12) ? INT32_MAX - (int32_t)random_below(12) : 1000 * one_in(2));
    client_count = 2 + (int)random_below(MAX_CLIENTS - 1);
}

static void run_until(instant end)
{
    while (world_step(end))
        continue;
    world.now = end;
}

static void run(uint64_t seed)
{
    world_reset(seed);
    choose_conditions();
    ensemble_reset();
    workload_reset();
    for (int i = 0; i < client_count; i++)
        clients[i] = client_open(i);
    workload_start();
    faults_start();

    instant limit = faults_end + TIME_TO_FINISH * world.timeout;
    while (!workload_is_done()) {
        if (!world_step(limit))
            violation("progress: the work is stuck");
    }
    faults_end = earlier(faults_end, world.now);
    while (checker_leftover()) {
        if (world.now > limit)
            violation("leftovers: %s", checker_leftover());
        run_until(world.now + world.timeout / 4);
    }

    for (int i = 0; i < client_count; i++)
        client_close(clients[i]);
    if (world.allocations != 0)
        violation("leftovers: %ld allocations", world.allocations);
}

static uint64_t number(const char *text)
{
    int64_t value = text_to_number(text_of(text));
    if (value < 0) {
        (void)fputs("usage: simulate [FIRST COUNT | --trace SEED]\n", stderr);
        exit(2);
    }
    return (uint64_t)value;
}

int main(int argc, char **argv)
{
    const char *seeds = getenv("SIM_SEEDS");
    uint64_t first = 1;
    uint64_t count = number(seeds ? seeds : "20000");
    if (argc > 1) {
        world.trace = strcmp(argv[1], "--trace") == 0;
        first = number(argc == 3 ? argv[1 + world.trace] : "");
        count = world.trace ? 1 : number(argv[2]);
    }
    for (uint64_t seed = first; seed < first + count; seed++)
        run(seed);
    printf("%" PRIu64 " steps, %" PRIu64 " grants, %" PRIu64 " losses\n", tally.steps, tally.grants,
           tally.losses);
    printf("%" PRIu64 " passed, 0 failed\n", count);
    return 0;
}
