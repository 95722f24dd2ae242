#include "worker.h"

#include "../common.h"

#include <inttypes.h>
#include <stdio.h>

int64_t run_start_ns;

static int64_t run_end_ns(const struct job *job)
{
    return run_start_ns + job->duration_us * NS_PER_US;
}

void worker_init(struct worker *worker, const struct job *job, const struct contender *contender,
                 void *session, int64_t number)
{
    *worker = (struct worker){.job = job,
                              .contender = contender,
                              .session = session,
                              .number = number,
                              .random_state = {number, number, number},
                              .locks = allocated(calloc(job->keys, sizeof *worker->locks))};
    for (int64_t key = 0; job->choice != NEW_KEY && key < job->keys; key++)
        worker->locks[key] =
            contender->lock_new(job, session, job->choice == OWN_KEY ? number : key);
}

void worker_destroy(struct worker *worker)
{
    for (int64_t key = 0; key < worker->job->keys; key++)
        if (worker->locks[key])
            worker->contender->lock_free(worker->locks[key]);
    free(worker->locks);
    free(worker->ledger);
}

void worker_await_start(const struct worker *worker)
{
    sleep_until(run_start_ns + worker->number * worker->job->stagger_us * NS_PER_US);
}

static int64_t random_below(struct worker *worker, int64_t limit)
{
    return (int64_t)(erand48(worker->random_state) * (double)limit);
}

static int64_t choose_key(struct worker *worker)
{
    const struct job *job = worker->job;

    if (job->choice == OWN_KEY)
        return worker->number;
    if (job->choice == NEW_KEY)
        return worker->cycles * job->sessions * job->threads + worker->number;
    if (job->choice == HOT_KEY && random_below(worker, 2) == 0)
        return 0;
    return random_below(worker, job->keys);
}

void worker_choose(struct worker *worker)
{
    const struct job *job = worker->job;
    int64_t key = choose_key(worker);
    bool shared = random_below(worker, 100) < job->read_percent;

    worker->current = (struct entry){.key = key, .shared = shared, .asked_ns = now_ns()};
    if (job->choice == NEW_KEY)
        worker->current_lock = worker->contender->lock_new(job, worker->session, key);
    else
        worker->current_lock = worker->locks[job->choice == OWN_KEY ? 0 : key];
}

static struct entry *append(struct worker *worker)
{
    if (worker->ledger_size == worker->ledger_capacity) {
        worker->ledger_capacity = 2 * worker->ledger_capacity + 16;
        worker->ledger = allocated(
            reallocarray(worker->ledger, worker->ledger_capacity, sizeof *worker->ledger));
    }
    return &worker->ledger[worker->ledger_size++];
}

void worker_hold(struct worker *worker)
{
    const struct job *job = worker->job;
    struct entry *current = &worker->current;

    current->granted_ns = now_ns();
    /* Those still queued at the end only have to get out of the way. */
    if (job->hold_us > 0 && current->granted_ns < run_end_ns(job))
        sleep_until(current->granted_ns + job->hold_us * NS_PER_US);
    current->released_ns = now_ns();

    for (int member = 0; member < job_members(job); member++) {
        struct entry *entry = append(worker);

        *entry = *current;
        entry->key = job_member_key(job, current->key, member);
        if (worker->contender->token)
            entry->token = worker->contender->token(worker->current_lock, member);
    }
}

bool worker_goes_on(struct worker *worker)
{
    if (worker->job->choice == NEW_KEY)
        worker->contender->lock_free(worker->current_lock);
    worker->cycles++;
    return worker->current.released_ns < run_end_ns(worker->job);
}

void worker_print_ledger(const struct worker *worker)
{
    for (size_t i = 0; i < worker->ledger_size; i++) {
        const struct entry *entry = &worker->ledger[i];

        printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %d %" PRId64 "\n",
               entry->granted_ns, entry->released_ns, entry->asked_ns, entry->key, entry->shared,
               entry->token);
    }
}
