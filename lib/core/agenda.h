/* Work that waits: for the end of the current step, or for a time.
 *
 * Handlers only record what they learned and wake a task; the task then looks at the whole state
 * and does what is due. So no handler runs inside another, and waking twice is harmless. */
#ifndef CORE_AGENDA_H
#define CORE_AGENDA_H

#include "core/instant.h"

#include <bsd/sys/tree.h>
#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer) - (offsetof(type, member))))

struct task {
    void (*run)(struct task *task);
    struct task *prev, *next;
};

struct timer {
    void (*fire)(struct timer *timer);
    instant deadline;
    uint64_t order; /* among equal deadlines; 0 while the timer is not set */
    RB_ENTRY(timer) links;
};

struct agenda {
    struct task *tasks;
    RB_HEAD(timer_tree, timer) timers;
    uint64_t timers_set;
};

void task_wake(struct agenda *agenda, struct task *task);
void task_cancel(struct agenda *agenda, struct task *task);

/* Replaces the timer's deadline; NEVER clears it. */
void timer_set(struct agenda *agenda, struct timer *timer, instant deadline);
bool timer_is_set(const struct timer *timer);

void agenda_run_tasks(struct agenda *agenda);
void agenda_fire_timers(struct agenda *agenda, instant now);
instant agenda_deadline(struct agenda *agenda);

#endif
