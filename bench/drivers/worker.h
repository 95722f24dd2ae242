/* A worker takes and releases locks in a loop, and writes each hold into its ledger. */
#ifndef BENCH_WORKER_H
#define BENCH_WORKER_H

#include "contender.h"

#include <pthread.h>

struct entry {
    int64_t key;
    bool shared;
    int64_t asked_ns, granted_ns, released_ns, token;
};

struct worker {
    const struct job *job;
    const struct contender *contender;
    void *session;
    int64_t number;
    pthread_t thread;
    unsigned short random_state[3];
    void **locks; /* reused, by key */
    int64_t cycles;

    struct entry current;
    void *current_lock;

    struct entry *ledger;
    size_t ledger_size, ledger_capacity;
};

/* When the run began. It is set before the first grant. */
extern int64_t run_start_ns;

void worker_init(struct worker *worker, const struct job *job, const struct contender *contender,
                 void *session, int64_t number);
void worker_destroy(struct worker *worker);

void worker_await_start(const struct worker *worker);

/* A cycle is worker_choose(), the acquire, worker_hold(), the release and worker_goes_on(). */
void worker_choose(struct worker *worker);
void worker_hold(struct worker *worker);
bool worker_goes_on(struct worker *worker);

void worker_print_ledger(const struct worker *worker);

#endif
