/* A lock handle: the rules that its acquires queue by. */
#ifndef API_LOCK_H
#define API_LOCK_H

#include "core/claim.h"
#include "runtime/client.h"

/* What sets one kind of lock apart. */
struct recipe {
    const char *name;
    enum dialect dialect; /* the default */
    enum access needs;    /* what a dialect must have names for */
    bool owned;           /* a blocking acquire belongs to its thread, and is counted */
    bool blocking_only;

    /* Derives the lock's `rules` and `tickets` from its settings. */
    void (*plan)(zkl_lock *lock);

    /* Sets up that many tickets for one acquire. */
    void (*issue)(const zkl_lock *lock, zkl_mode mode, struct claim *claim, struct ticket *tickets);
};

struct zkl_lock {
    zkl_client *client;
    const struct recipe *recipe;
    atomic_uint references;
    atomic_bool cancelled;
    unsigned hash; /* of the path */

    /* The settings, under the client's mutex until the lock is frozen, and constant from then on.
     */
    atomic_bool frozen;
    bool shareable;
    bool own_data; /* host and process id, not the caller's */
    enum dialect dialect;
    uint16_t permits, weight;
    duration max_hold, grace;
    struct bytes data;
    char *data_storage;

    struct rule rules[2];
    size_t tickets;
    zkl_lock **members; /* of a set, by path */
    size_t member_count;

    /* Under the client's mutex. */
    zkl_event_fn *on_event;
    void *event_argument;

    char path[]; /* with the chroot; a recipe may keep more paths behind it */
};

/* Cleans `typed` into the path of a lock. Begins a constructor, so it also clears *out. */
int lock_path(zkl_client *client, const char *typed, char path[PATH_SIZE], zkl_lock **out);

/* Leaves `extra` bytes behind the path. Returns NULL for want of memory. */
zkl_lock *lock_allocate(zkl_client *client, const struct recipe *recipe, const char *path,
                        size_t extra);

/* The common part of a rule, from the lock's settings. */
struct rule lock_rule(const zkl_lock *lock, const char *path);

/* ZKL_OK, or the error for a lock that is NULL or from before a fork. */
int lock_check(const zkl_lock *lock);

void lock_freeze(zkl_lock *lock);
zkl_lock *lock_ref(zkl_lock *lock);

#endif
