/* What happened lately on each path, to guess which requests are worth sending ahead. A wrong guess
 * costs a request or a round trip, never a wrong grant, so paths may share a slot. */
#ifndef CORE_HABIT_H
#define CORE_HABIT_H

#include "core/instant.h"

#include <stdbool.h>

#define HABIT_SLOTS 1024

struct habit {
    unsigned hash;
    bool brief_holds;  /* too short for a mark to be read */
    duration pace;     /* of the turns that we waited out; 0 if unknown */
    instant last_node; /* when we last made a node here, so that the parent was there */
};

struct habits {
    struct habit slots[HABIT_SLOTS];
    int streak; /* of unknown paths that proved new, if positive, or to exist, if negative */
};

struct habit *habit_of(struct habits *habits, unsigned hash);

enum parent_guess { PARENT_EXISTS, PARENT_MAY_BE_MISSING, PARENT_IS_MISSING };

enum parent_guess habits_guess_parent(struct habits *habits, unsigned hash, instant now);
void habits_note_parent(struct habits *habits, bool was_missing);

#endif
