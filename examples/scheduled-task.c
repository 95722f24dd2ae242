/* Runs a task once in each period, however many instances of the service are up.
 * SPDX-License-Identifier: Apache-2.0
 *
 *     ZKLOCK_SERVERS=zk1,zk2,zk3 scheduled-task 60
 *
 * A lock alone is not enough: a quick task is over before an instance with a slower clock asks for
 * the lock, and then runs again. So the holder also claims the period, which succeeds only once.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zklock.h>

/* How often another instance may take over a run that failed or died. 0 is "at most once". */
enum { RETRIES = 0 };

static bool send_report(time_t due)
{
    return printf("sent the report for %lld\n", (long long)due) > 0;
}

static int run_if_unclaimed(zkl_hold *hold, time_t due, time_t period)
{
    zkl_run *run;

    int result =
        zkl_once_per_period(hold, due * INT64_C(1000), period * INT64_C(1000), 0, RETRIES, &run);
    if (result != ZKL_OK)
        return result;
    return zkl_run_finish(run, send_report(due));
}

static void fire(zkl_lock *lock, time_t due, time_t period)
{
    zkl_hold *hold;

    int result = zkl_acquire(lock, period * INT64_C(1000) / 2, &hold);
    if (result == ZKL_OK)
        result = run_if_unclaimed(hold, due, period);

    if (result == ZKL_EDONE || result == ZKL_EBUSY)
        printf("left %lld to another instance\n", (long long)due);
    else if (result != ZKL_OK)
        warnx("%s", zkl_error_detail());
    if (hold)
        zkl_release(hold);
}

/* False if one of `stop_signals` comes first. */
static bool sleep_until(time_t due, const sigset_t *stop_signals)
{
    const struct timespec nap = {.tv_nsec = 100000000};

    do {
        if (sigtimedwait(stop_signals, NULL, &nap) > 0)
            return false;
    } while (time(NULL) < due);
    return true;
}

int main(int argc, char **argv)
{
    char *rest;
    time_t period = argc == 2 ? strtol(argv[1], &rest, 10) : 0;
    if (period <= 0 || period > INT32_MAX || *rest)
        errx(EXIT_FAILURE, "usage: scheduled-task SECONDS");
    setlinebuf(stdout);

    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop_signals, NULL);

    zkl_client *client;
    zkl_lock *lock;
    if (zkl_client_open(getenv("ZKLOCK_SERVERS"), NULL, &client) != ZKL_OK ||
        zkl_mutex_new(client, "/tasks/report", &lock) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());

    for (;;) {
        time_t due = (time(NULL) / period + 1) * period;
        if (!sleep_until(due, &stop_signals))
            break;
        fire(lock, due, period);
    }

    zkl_lock_free(lock);
    zkl_client_close(client);
    return EXIT_SUCCESS;
}
