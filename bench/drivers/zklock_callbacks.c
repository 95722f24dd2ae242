/* zklock's asynchronous interface. A worker is no thread here, but a chain of callbacks, which run
 * on the client's one thread or, with dispatch, on the main thread. */
#include "zklock_lock.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

/* What the main thread waits for, and the descriptor that wakes it. */
static atomic_long not_yet_queued, not_yet_released;
static int reached_zero;

static void count_down(atomic_long *count)
{
    if (--*count == 0)
        eventfd_write(reached_zero, 1);
}

/* The first workers are one of each session. */
static void wait_for(const atomic_long *count, const struct job *job, const struct worker *workers)
{
    int64_t clients = job->interface == DISPATCH ? job->sessions : 0;
    struct pollfd *sources = allocated(calloc(clients + 1, sizeof *sources));
    eventfd_t ignored;

    for (int64_t i = 0; i < clients; i++)
        sources[i] = (struct pollfd){.fd = zkl_client_fd(workers[i].session), .events = POLLIN};
    sources[clients] = (struct pollfd){.fd = reached_zero, .events = POLLIN};
    while (*count > 0) {
        poll(sources, clients + 1, -1);
        for (int64_t i = 0; i < clients; i++)
            if (sources[i].revents)
                zkl_client_dispatch(workers[i].session);
        if (sources[clients].revents)
            eventfd_read(reached_zero, &ignored);
    }
    free(sources);
}

static void released(int result, void *unused)
{
    (void)unused;
    must(result);
    count_down(&not_yet_released);
}

static void granted(zkl_hold *hold, int result, void *argument);

static void ask(struct worker *worker)
{
    worker_choose(worker);
    struct lock *lock = worker->current_lock;
    zkl_mode mode = worker->current.shared ? ZKL_SHARED : ZKL_EXCLUSIVE;

    not_yet_released++;
    must(zkl_acquire_async(lock->handle, mode, ZKL_FOREVER, granted, worker, &lock->hold));
}

static void granted(zkl_hold *hold, int result, void *argument)
{
    struct worker *worker = argument;

    must(result);
    worker_hold(worker);
    /* The release cannot be counted before the next acquire is: callbacks run one at a time. */
    must(zkl_release_async(hold, released, NULL));
    if (worker_goes_on(worker))
        ask(worker);
}

static void on_event(zkl_hold *hold, zkl_event event, void *argument)
{
    const struct worker *worker = argument;

    (void)hold;
    if (event == ZKL_EVENT_QUEUED && worker->cycles == 0)
        count_down(&not_yet_queued);
}

/* Queues every worker behind a hold of ours, and starts the run by releasing that. Sessions take
 * turns: a stretch of one session's nodes would be handed over without asking the server. */
static void queue_and_start(const struct job *job, struct worker *workers)
{
    struct lock *gate = zklock_contender.lock_new(job, workers[0].session, 0);
    int64_t count = job->sessions * job->threads;
    int64_t turn = job->sessions > 1 ? job->sessions : count;

    must(zkl_acquire(gate->handle, ZKL_FOREVER, &gate->hold));
    for (int64_t i = 0; i < count; i++) {
        struct lock *lock = workers[i].locks[0];

        not_yet_queued++;
        zkl_lock_on_event(lock->handle, on_event, &workers[i]);
        ask(&workers[i]);
        if ((i + 1) % turn == 0)
            wait_for(&not_yet_queued, job, workers);
    }
    run_start_ns = now_ns();
    must(zkl_release(gate->hold));
    zklock_contender.lock_free(gate);
}

static void start(const struct job *job, struct worker *workers)
{
    run_start_ns = now_ns();
    for (int64_t i = 0; i < job->sessions * job->threads; i++) {
        worker_await_start(&workers[i]);
        ask(&workers[i]);
    }
}

void run_with_callbacks(const struct job *job, struct worker *workers)
{
    /* It is never closed: the last callback may write to it after the wait has ended. */
    if (!reached_zero && (reached_zero = eventfd(0, 0)) < 0)
        err(EXIT_FAILURE, "eventfd");
    if (job->queue_first)
        queue_and_start(job, workers);
    else
        start(job, workers);
    wait_for(&not_yet_released, job, workers);
}
