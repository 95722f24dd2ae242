/* What the blocking and the asynchronous halves of the zklock contender share. */
#ifndef BENCH_ZKLOCK_LOCK_H
#define BENCH_ZKLOCK_LOCK_H

#include "../client.h"
#include "worker.h"

struct lock {
    const struct job *job;
    zkl_client *client;
    zkl_lock *handle;
    zkl_lock *members[2]; /* of a set */
    uint64_t order;       /* a key that belongs to this stripe */
    zkl_hold *hold;
};

void run_with_callbacks(const struct job *job, struct worker *workers);

#endif
