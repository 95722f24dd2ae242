#include "reentry.h"

#include "report.h"

#include <poll.h>

/* No exit status, since -E can make a refusal 0. */
enum { MAY_REENTER = -1 };

static int check_hold(const struct options *options, const struct enclosing_hold *hold)
{
    if (hold->ending)
        return fail(EXIT_LOST, "the enclosing zklock is giving up %s; the command was not started",
                    options->path);
    if (hold->mode == ZKL_SHARED && options->mode == ZKL_EXCLUSIVE)
        return fail((int)options->conflict_status,
                    "an enclosing zklock holds %s shared, which cannot become exclusive; give the "
                    "outer one -x",
                    options->path);
    if (hold->permits != options->permits)
        return fail(EXIT_CONFIGURATION,
                    "an enclosing zklock holds %s with other --permits; give both the same",
                    options->path);
    if (!hold->tied)
        return fail(EXIT_SYSTEM,
                    "too many commands have re-entered %s at once; run fewer, or raise ulimit -n "
                    "for the enclosing zklock",
                    options->path);
    return MAY_REENTER;
}

/* With -o the command inherits no tie, so this process keeps it until the command has ended. */
static int run_as_child(const struct options *options, int64_t token)
{
    struct signals signals;
    struct job job;

    if (!signals_capture(&signals) || !job_prepare(&job, options, &signals))
        return fail_system("start the command's process");
    job_start(&job, token, 0);
    while (!job.ended) {
        struct received_signal received;
        poll(&(struct pollfd){.fd = signals.descriptor, .events = POLLIN}, 1, -1);
        while (signals_next(&signals, &received))
            job_relay(&job, received);
        job_update(&job);
    }
    if (job_fatal_signal(&job) == SIGINT)
        signals_die_of_interrupt(&signals);
    return job_status(&job);
}

int reentry_run(const struct options *options, const struct enclosing_hold *hold, int tie)
{
    int status = check_hold(options, hold);

    if (status != MAY_REENTER)
        return status;
    if (options->close)
        return run_as_child(options, hold->token);
    job_pass_on(tie);
    job_execute(options, hold->token);
}
