#include "world.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EVENTS 65536
#define ARENA_SIZE ((size_t)256 << 20)

struct world world;

static struct event {
    instant when;
    uint64_t order;
    void (*run)(void *subject);
    void *subject;
} heap[MAX_EVENTS];

static size_t event_count;
static uint64_t scheduled;
static uint64_t chance;
static _Alignas(16) char arena[ARENA_SIZE];
static size_t arena_used;

void world_reset(uint64_t seed)
{
    memset(arena, 0, arena_used);
    world = (struct world){.seed = seed, .trace = world.trace, .now = SECOND};
    event_count = 0;
    arena_used = 0;
    chance = seed;
}

static bool precedes(const struct event *a, const struct event *b)
{
    return a->when != b->when ? a->when < b->when : a->order < b->order;
}

void schedule(instant when, void (*run)(void *subject), void *subject)
{
    if (event_count == MAX_EVENTS)
        violation("progress: events multiply without end");
    struct event event = {later(when, world.now), scheduled++, run, subject};
    size_t hole = event_count++;
    for (; hole > 0 && precedes(&event, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = event;
}

bool world_step(instant end)
{
    if (event_count == 0 || heap[0].when > end)
        return false;
    struct event first = heap[0];
    struct event last = heap[--event_count];
    size_t hole = 0;
    for (size_t child = 1; child < event_count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < event_count && precedes(&heap[child + 1], &heap[child]);
        if (precedes(&last, &heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    world.now = first.when;
    first.run(first.subject);
    return true;
}

void *world_allocate(size_t size)
{
    void *memory = arena + arena_used;
    size = (size + 15) & ~(size_t)15;
    if (arena_used + size > ARENA_SIZE)
        violation("progress: requests multiply without end");
    arena_used += size;
    return memory;
}

char *world_copy(const char *text, size_t size)
{
    char *copy = world_allocate(size + 1);
    return size > 0 ? memcpy(copy, text, size) : copy;
}

/* SplitMix64 */
int64_t random_below(int64_t bound)
{
    uint64_t value = chance += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int64_t)((value ^ value >> 31) % (uint64_t)bound);
}

bool one_in(int64_t count)
{
    return random_below(count) == 0;
}

duration random_latency(void)
{
    return 1 + random_below(world.latency);
}

instant arrival(instant *last, duration delay)
{
    *last = later(*last, world.now + delay);
    return *last;
}

static void print_line(const char *format, va_list arguments)
{
    printf("%10.6f ", (double)world.now / SECOND);
    vprintf(format, arguments);
    putchar('\n');
}

void trace(const char *format, ...)
{
    if (!world.trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    printf("seed %" PRIu64 " failed; replay it with: simulate --trace %" PRIu64 "\n", world.seed,
           world.seed);
    (void)fflush(stdout);
    _Exit(EXIT_FAILURE);
}

/* The linker sends the core's allocations here. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__wrap_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *memory);

void *__wrap_realloc(void *memory, size_t size)
{
    if (world.in_core && world.allocation_failures > 0 &&
        random_below(1000) < world.allocation_failures)
        return NULL;
    world.allocations += world.in_core && !memory;
    return __real_realloc(memory, size);
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *memory = __wrap_realloc(NULL, count * size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void __wrap_free(void *memory)
{
    world.allocations -= world.in_core && memory;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
