/* Runs jobs through one of the contenders that are written in C.
 *
 *     echo servers=127.0.0.1:2181 threads=16 duration_us=1000000 | driver zklock
 *
 * Like the other drivers, it answers each line of input with a ledger (see harness/ledger.py). */
#include "../common.h"
#include "worker.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

struct usage {
    uint64_t requests;
    int64_t wakeups, cpu_us;
};

static pthread_barrier_t ready, go;

static void *work(void *argument)
{
    struct worker *worker = argument;

    pthread_barrier_wait(&ready);
    pthread_barrier_wait(&go);
    worker_await_start(worker);
    do {
        worker_choose(worker);
        worker->contender->acquire(worker->current_lock, worker->current.shared);
        worker_hold(worker);
        worker->contender->release(worker->current_lock);
    } while (worker_goes_on(worker));
    return NULL;
}

static void run_threads(struct worker *workers, int64_t count)
{
    pthread_barrier_init(&ready, NULL, count + 1);
    pthread_barrier_init(&go, NULL, count + 1);
    for (int64_t i = 0; i < count; i++)
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            errx(EXIT_FAILURE, "cannot start %" PRId64 " threads", count);
    pthread_barrier_wait(&ready);
    run_start_ns = now_ns();
    pthread_barrier_wait(&go);
    for (int64_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&ready);
    pthread_barrier_destroy(&go);
}

static int64_t microseconds(struct timeval time)
{
    return time.tv_sec * (NS_PER_SECOND / NS_PER_US) + time.tv_usec;
}

static struct usage usage_so_far(const struct contender *contender, void **sessions, int64_t count)
{
    struct rusage process;

    getrusage(RUSAGE_SELF, &process);
    struct usage usage = {.wakeups = process.ru_nvcsw,
                          .cpu_us =
                              microseconds(process.ru_utime) + microseconds(process.ru_stime)};
    for (int64_t i = 0; contender->requests && i < count; i++)
        usage.requests += contender->requests(sessions[i]);
    return usage;
}

static void run(const struct contender *contender, const struct job *job)
{
    int64_t count = job->sessions * job->threads;
    void **sessions = allocated(calloc(job->sessions, sizeof *sessions));
    struct worker *workers = allocated(calloc(count, sizeof *workers));

    for (int64_t i = 0; i < job->sessions; i++)
        sessions[i] = contender->connect(job, job->servers[i % job->server_count]);
    for (int64_t i = 0; i < count; i++)
        worker_init(&workers[i], job, contender, sessions[i % job->sessions], i);

    struct usage before = usage_so_far(contender, sessions, job->sessions);
    if (contender->run_without_threads && (job->interface >= CALLBACKS || !contender->acquire))
        contender->run_without_threads(job, workers);
    else
        run_threads(workers, count);
    int64_t finish_ns = now_ns();
    struct usage after = usage_so_far(contender, sessions, job->sessions);

    /* Sessions go first, since a watch that is still set may point at a lock. */
    for (int64_t i = 0; i < job->sessions; i++)
        contender->disconnect(sessions[i]);
    for (int64_t i = 0; i < count; i++) {
        worker_print_ledger(&workers[i]);
        worker_destroy(&workers[i]);
    }
    printf("end start_ns=%" PRId64 " finish_ns=%" PRId64 " requests=%" PRIu64 " wakeups=%" PRId64
           " cpu_us=%" PRId64 "\n",
           run_start_ns, finish_ns, after.requests - before.requests,
           after.wakeups - before.wakeups, after.cpu_us - before.cpu_us);
    fflush(stdout);
    free(workers);
    free(sessions);
}

static const struct contender *contender_named(const char *name)
{
    static const struct contender *const all[] = {&zklock_contender, &textbook_contender,
                                                  &redis_contender, &floor_contender, NULL};

    for (int i = 0; all[i]; i++)
        if (strcmp(name, all[i]->name) == 0)
            return all[i];
    errx(EXIT_FAILURE, "usage: driver zklock|textbook|redis|floor <JOBS");
}

int main(int argc, char **argv)
{
    const struct contender *contender = contender_named(argc == 2 ? argv[1] : "");
    char line[BUFSIZ];

    while (fgets(line, sizeof line, stdin)) {
        struct job job = job_parse(line);

        run(contender, &job);
    }
    return EXIT_SUCCESS;
}
