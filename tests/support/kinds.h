/* The lock types, behind one constructor, so that one test serves them all. */
#ifndef SUPPORT_KINDS_H
#define SUPPORT_KINDS_H

#include "fixture.h"

enum {
    MUTEX = 1 << 0,
    REENTRANT = 1 << 1,
    WRITER = 1 << 2,
    READER = 1 << 3,
    SEMAPHORE = 1 << 4,       /* of one permit */
    KAZOO_SEMAPHORE = 1 << 5, /* the same in kazoo's layout */
    WEIGHTED = 1 << 6,        /* takes two permits of three */
    ELECTION = 1 << 7,
    LOCK_SET = 1 << 8, /* of two mutexes */
    STRIPE = 1 << 9,

    EVERY_KIND = (1 << 10) - 1,
    EXCLUSIVE_KINDS = EVERY_KIND & ~READER,
    ASYNCHRONOUS_KINDS = EVERY_KIND & ~REENTRANT,
    THREAD_OWNED_KINDS = REENTRANT | WRITER | READER,
    SEMAPHORE_KINDS = SEMAPHORE | KAZOO_SEMAPHORE | WEIGHTED,
    SINGLE_QUEUE_KINDS = EVERY_KIND & ~(SEMAPHORE_KINDS | LOCK_SET),
};

struct kind {
    const char *name;
    unsigned flag;
    zkl_mode mode;
    size_t nodes; /* that one hold has */
    int (*make)(zkl_client *client, const char *path, zkl_lock **out);
};

/* Ends with an entry that has no name. */
extern const struct kind kinds[];

const struct kind *kind_of(unsigned flag);

/* The kind whose holds conflict with this one's: itself, but for a reader. */
const struct kind *rival(const struct kind *kind);

/* The fixture frees these. The first is at main_path(). */
zkl_lock *new_lock(const struct kind *kind, zkl_client *client);
zkl_lock *new_lock_at(const struct kind *kind, zkl_client *client, const char *path);
zkl_lock *new_semaphore_at(const struct kind *layout, zkl_client *client, const char *path,
                           unsigned permits, unsigned weight);

int acquire(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms, zkl_hold **out);

/* Acquires in this thread, or fails the test. */
zkl_hold *take(zkl_lock *lock, zkl_mode mode);

/* Acquires and releases, and returns the first result that is not ZKL_OK. */
int cycle(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms);

#endif
