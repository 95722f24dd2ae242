/* A hold: the caller's handle on a claim. */
#ifndef API_HOLD_H
#define API_HOLD_H

#include "api/lock.h"

/* A callback that is due. Each kind has its own, so telling of a loss needs no memory. */
struct letter {
    struct parcel parcel;
    zkl_hold *hold;
};

enum { LETTER_ACQUIRED = ZKL_EVENT_RELEASED + 1, LETTER_RELEASE_DONE, LETTER_COUNT };

/* An entry among a client's blocking holds, by thread and path. */
struct ownership {
    uint64_t thread; /* 0 if the hold is not entered */
    const zkl_lock *lock;
    bool owned;
    RB_ENTRY(ownership) links;
};

struct zkl_hold {
    /* All that zkl_check() reads. */
    zkl_client *client;
    _Atomic instant until; /* the end of the maximum hold time while it is held, else 0 */
    atomic_int verdict;    /* what zkl_check() says once `until` is 0 */

    _Atomic int64_t token;
    atomic_uint references;
    zkl_lock *lock;

    /* A writer that also takes its lock shared gets a second handle on the same claim. `base` is
     * the handle that has the claim, and is the hold itself for all others. */
    zkl_hold *base;
    zkl_hold *reader;

    /* Only the owner touches these, if there is one. */
    uint64_t owner;
    zkl_mode mode;
    atomic_uint entries; /* releases still owed */
    struct ownership ownership;

    /* Under the client's mutex. */
    struct sleeper *sleeper; /* blocked in the acquire, or in the release */
    zkl_hold *releaser;      /* of a base: the handle whose release ends the claim */
    zkl_done_fn *on_acquired;
    void *acquired_argument;
    int acquire_result;
    zkl_released_fn *on_released;
    void *released_argument;
    int release_result;
    zkl_event_fn *on_event; /* constant once the acquire has begun */
    void *event_argument;
    bool heard_any;
    bool heard_suspect;    /* touched only while delivering */
    zkl_hold *prev, *next; /* among the client's listeners */
    struct letter letters[LETTER_COUNT];

    struct claim claim;
    struct ticket tickets[];
};

/* It has one reference, which its last release drops. Returns NULL for want of memory. */
zkl_hold *hold_allocate(zkl_lock *lock, zkl_mode mode, size_t tickets);

/* ZKL_OK, or the error for a hold that is NULL or from before a fork. */
int hold_check_handle(const zkl_hold *hold);

/* Sets the thread's error detail for what became of the hold, and returns `result`. */
int hold_explain(const zkl_hold *hold, int result);

/* Nothing is certain from now on. */
void hold_invalidate(zkl_hold *hold, int verdict);

zkl_client *hold_client(const zkl_hold *hold);

/* The lock's path, with the chroot, if the hold is exclusive and on one lock; else NULL. */
const char *hold_path(const zkl_hold *hold);

#endif
