#include "runtime/system.h"

#include <signal.h>

static unsigned generation;

struct timespec timespec_of(duration time)
{
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}

static instant read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

instant clock_now(void)
{
    return read_clock(LEASE_CLOCK);
}

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}

int cancellation_defer(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

void cancellation_restore(int state)
{
    pthread_setcancelstate(state, &state);
}

/* Conditions cannot wait on the lease's clock. An hour at a time also suits a 32-bit time_t. */
void condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, instant deadline)
{
    duration left = earlier(later(deadline - clock_now(), 0), 3600 * SECOND);
    struct timespec end = timespec_of(read_clock(CLOCK_MONOTONIC) + left);
    int state = cancellation_defer();
    pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &end);
    cancellation_restore(state);
}

static void count_fork(void)
{
    generation++;
}

__attribute__((constructor)) static void notice_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned process_generation(void)
{
    return generation;
}
