/* A lock implementation, as the driver sees it. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "job.h"

struct worker;

/* Each worker has lock objects of its own, and an object remembers its one hold. */
struct contender {
    const char *name;
    void *(*connect)(const struct job *job, const char *server);
    void (*disconnect)(void *session);
    void *(*lock_new)(const struct job *job, void *session, int64_t key);
    void (*lock_free)(void *lock);

    /* NULL where there is no such thing. */
    void (*acquire)(void *lock, bool shared);
    void (*release)(void *lock);
    int64_t (*token)(void *lock, int member);
    uint64_t (*requests)(void *session);
    void (*run_without_threads)(const struct job *job, struct worker *workers);
};

extern const struct contender zklock_contender, textbook_contender, redis_contender,
    floor_contender;

#endif
