#include "core/agenda.h"

#include <utlist.h>

static int compare_timers(const struct timer *a, const struct timer *b)
{
    if (a->deadline != b->deadline)
        return a->deadline < b->deadline ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

RB_GENERATE_INTERNAL(timer_tree, timer, links, compare_timers, __attribute__((unused)) static)

void task_wake(struct agenda *agenda, struct task *task)
{
    if (!task->prev)
        DL_APPEND(agenda->tasks, task);
}

void task_cancel(struct agenda *agenda, struct task *task)
{
    if (task->prev)
        DL_DELETE(agenda->tasks, task);
    task->prev = NULL;
}

bool timer_is_set(const struct timer *timer)
{
    return timer->order != 0;
}

void timer_set(struct agenda *agenda, struct timer *timer, instant deadline)
{
    if (timer_is_set(timer))
        RB_REMOVE(timer_tree, &agenda->timers, timer);
    timer->deadline = deadline;
    timer->order = deadline == NEVER ? 0 : ++agenda->timers_set;
    if (timer_is_set(timer))
        RB_INSERT(timer_tree, &agenda->timers, timer);
}

void agenda_run_tasks(struct agenda *agenda)
{
    while (agenda->tasks) {
        struct task *task = agenda->tasks;
        task_cancel(agenda, task);
        task->run(task);
    }
}

void agenda_fire_timers(struct agenda *agenda, instant now)
{
    while (agenda_deadline(agenda) <= now) {
        struct timer *timer = RB_MIN(timer_tree, &agenda->timers);
        timer_set(agenda, timer, NEVER);
        timer->fire(timer);
    }
}

instant agenda_deadline(struct agenda *agenda)
{
    const struct timer *first = RB_MIN(timer_tree, &agenda->timers);
    return first ? first->deadline : NEVER;
}
