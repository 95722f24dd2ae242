/* What we know of other sessions' nodes under one path.
 *
 * Nodes join at the end, so those ahead of a place can only go. One listing therefore serves for as
 * long as it covers our place: it may overstate who is ahead, but never miss anyone. The exception
 * is a downgrade, which puts a read node at a writer's place; see view_remove(). */
#ifndef CORE_VIEW_H
#define CORE_VIEW_H

#include "core/message.h"
#include "core/name.h"

enum presence {
    PRESENT,
    GONE,
    UNKNOWN_HEIR /* gone, but may have left a read node whose name only a listing can tell */
};

struct rival {
    struct node_name name;
    enum presence presence;
    char *text;
};

/* kazoo's leases have no numbers. We make ours only while we keep everybody else from making any,
 * so all of theirs are ahead of all of ours. */
#define PLACE_OF_THEIR_LEASES 0
#define PLACE_OF_OUR_LEASES 1

struct view {
    struct rival *rivals; /* by number */
    size_t count;
    size_t front; /* all before it are gone */

    /* The session's own nodes, by serial, for matching against its tickets. */
    struct rival *own;
    size_t own_count;

    int32_t covered; /* no node up to this number is missing from the view */
    bool has_locks;
    bool has_kazoo_leases; /* or so it seems */
    bool has_leases;       /* a child is named as the leases of a semaphore on this path would be */
    unsigned dialects;     /* of the peers among the rivals, as bits */
};

#define EMPTY_VIEW ((struct view){.covered = SEQUENCE_NONE})

/* Returns false for want of memory. With `unnumbered`, every child is a kazoo lease. */
bool view_load(struct view *view, const struct reply *listing, uint64_t session, bool unnumbered);
void view_clear(struct view *view);

/* Whether `rival` keeps a node at `place` with `access` waiting, or takes one of its permits. */
bool rival_obstructs(const struct rival *rival, int32_t place, enum access access);

/* Counts those that do, and points `nearest` at the last of them. */
size_t view_count_ahead(struct view *view, int32_t place, enum access access,
                        struct rival **nearest);

/* How many handovers through the server it takes to get past the rivals up to `place`. Readers
 * in a row share a turn, as do one session's nodes in a row. */
size_t view_count_turns(const struct view *view, int32_t place);

bool view_has_any_behind(const struct view *view, int32_t place);

/* The limit of a zklock semaphore ahead of `place` that is not `permits`, else 0. */
unsigned view_other_limit(const struct view *view, int32_t place, unsigned permits);

struct rival *view_find(struct view *view, const char *text);

/* Takes the own node with that serial and access and, unless it is SEQUENCE_NONE, that number.
 * Those left PRESENT at the end are strays, as is any with a spent number. */
const struct rival *view_take_own(struct view *view, const struct node_name *wanted);

/* Whether the rival is a writer of ours that may downgrade. If so, `name` gets its read node's. */
bool rival_names_heir(const struct rival *rival, char name[NAME_SIZE]);

/* The rival's node is gone. */
void view_remove(struct rival *rival);

/* The rival holds the lock exclusively, so nobody is ahead of it. */
void view_remove_ahead_of(struct view *view, const struct rival *holder);

#endif
