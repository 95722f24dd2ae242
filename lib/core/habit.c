#include "core/habit.h"

#define CONVINCING_STREAK 16

/* The server reaps empty parents once a minute. */
#define PARENT_REMEMBERED (5 * SECOND)

struct habit *habit_of(struct habits *habits, unsigned hash)
{
    struct habit *habit = &habits->slots[hash % HABIT_SLOTS];
    if (habit->hash != hash)
        *habit = (struct habit){.hash = hash};
    return habit;
}

enum parent_guess habits_guess_parent(struct habits *habits, unsigned hash, instant now)
{
    instant last_node = habit_of(habits, hash)->last_node;
    if (habits->streak <= -CONVINCING_STREAK ||
        (last_node > 0 && now < last_node + PARENT_REMEMBERED))
        return PARENT_EXISTS;
    return habits->streak >= CONVINCING_STREAK && last_node == 0 ? PARENT_IS_MISSING
                                                                 : PARENT_MAY_BE_MISSING;
}

void habits_note_parent(struct habits *habits, bool was_missing)
{
    int direction = was_missing ? 1 : -1;
    int length = habits->streak * direction;
    if (length < CONVINCING_STREAK)
        habits->streak = length < 0 ? direction : habits->streak + direction;
}
