/* The keeper's work while the job runs. Nothing here waits for ZooKeeper or writes to stderr until
 * the job is dead, since either could block past the end of the lease. */
#include "keeper.h"

#include "duration.h"
#include "nesting.h"
#include "report.h"
#include "tree.h"

/* Why the job has to be stopped. */
enum cause {
    NO_CAUSE,
    LEASE_ENDING,
    LOCK_LOST,
    LOCK_BROKEN,
    HELD_TOO_LONG,
    FRONT_DIED,
    ASKED_TO_END /* the command has obeyed a signal, and left descendants behind */
};

struct supervision {
    struct keeper *keeper;
    int64_t hold_until;
    bool asked_to_end;
    enum cause cause;
};

static void relay_signals(struct supervision *supervision)
{
    const struct keeper *keeper = supervision->keeper;
    struct received_signal received;

    while (signals_next(keeper->signals, &received)) {
        job_relay(&keeper->job, received);
        if (!received.reached_command)
            supervision->asked_to_end |= signal_asks_to_end(received.number);
    }
}

static void observe(struct supervision *supervision, int timeout)
{
    struct keeper *keeper = supervision->keeper;

    keeper_wait(keeper, timeout);
    relay_signals(supervision);
    job_update(&keeper->job);
    supervision->asked_to_end |= signal_asks_to_end(job_fatal_signal(&keeper->job));

    struct enclosing_hold hold = {
        .token = zkl_token(keeper->hold),
        .permits = keeper->options->permits,
        .mode = keeper->options->mode,
        .ending = supervision->cause != NO_CAUSE || zkl_check(keeper->hold) != ZKL_OK,
    };
    nesting_answer(keeper->listener, hold, &keeper->job);
}

static enum cause cause_to_stop(const struct supervision *supervision)
{
    const struct keeper *keeper = supervision->keeper;
    int64_t now = boot_time();

    if (now >= keeper->lease.terminate_at)
        return LEASE_ENDING;
    if (keeper->revoked)
        return LOCK_BROKEN;
    if (now >= supervision->hold_until)
        return HELD_TOO_LONG;
    if (!keeper->has_front && !keeper->verdict.lingers)
        return FRONT_DIED;
    return supervision->asked_to_end && keeper->job.ended ? ASKED_TO_END : NO_CAUSE;
}

/* A signal to the whole process group can end the command before the front has relayed it, or died
 * of it. So descendants are left running only once the front has answered a roll call. */
static bool may_leave_descendants(const struct supervision *supervision)
{
    return supervision->keeper->roll_call == ROLL_ANSWERED && !supervision->asked_to_end;
}

static bool is_finished(const struct supervision *supervision)
{
    const struct job *job = &supervision->keeper->job;

    return job->ended && job->tie_count == 0 && (job->gone || may_leave_descendants(supervision));
}

static void take_status(struct keeper *keeper)
{
    keeper->verdict.status = job_status(&keeper->job);
    keeper->verdict.fatal_signal = job_fatal_signal(&keeper->job);
}

/* A renewal counts only if it is seen before the deadline, so a keeper that the timer had to wake
 * gives up the lock. */
static enum cause watch(struct supervision *supervision)
{
    struct keeper *keeper = supervision->keeper;
    struct lease *lease = &keeper->lease;

    for (;;) {
        observe(supervision,
                lease_pause(lease, earlier(lease->terminate_at, supervision->hold_until)));
        if (zkl_check(keeper->hold) != ZKL_OK)
            return LOCK_LOST;
        if (is_finished(supervision))
            return NO_CAUSE;
        enum cause cause = cause_to_stop(supervision);
        if (cause != NO_CAUSE)
            return cause;

        lease_renew(lease, keeper->hold);
        lease_guard(lease, lease->terminate_at, keeper->has_front);
        if (keeper->job.ended && keeper->roll_call == ROLL_NOT_CALLED)
            keeper_call_roll(keeper);
        if (may_leave_descendants(supervision) && !keeper->verdict.lingers) {
            take_status(keeper);
            keeper_linger(keeper);
        }
    }
}

static void terminate_job(struct supervision *supervision)
{
    struct keeper *keeper = supervision->keeper;
    struct lease *lease = &keeper->lease;
    int64_t grace_end = boot_time() + lease->grace;

    tree_signal(SIGTERM, NULL);
    tree_signal(SIGCONT, NULL);
    while (!keeper->job.gone) {
        lease_renew(lease, keeper->hold);
        int64_t deadline = earlier(grace_end, lease->kill_at);
        if (boot_time() >= deadline)
            return;
        lease_guard(lease, deadline, keeper->has_front);
        observe(supervision, lease_pause(lease, deadline));
    }
}

/* What cannot be killed is waited for, and the session keeps the node until then. */
static void kill_job(struct supervision *supervision)
{
    struct keeper *keeper = supervision->keeper;
    int64_t began = boot_time();

    while (!keeper->job.gone) {
        tree_signal(SIGKILL, NULL);
        lease_unguard(&keeper->lease);
        observe(supervision, tree_sweep_pause(boot_time() - began));
    }
}

static int explain(const struct keeper *keeper, enum cause cause)
{
    const char *path = keeper->options->path;

    switch (cause) {
    case LEASE_ENDING:
        return fail(EXIT_LOST,
                    "lost %s: ZooKeeper did not renew it in time, so the command was "
                    "stopped",
                    path);
    case LOCK_BROKEN:
        return fail(EXIT_LOST, "gave up %s on request, and stopped the command", path);
    case HELD_TOO_LONG:
        return fail(EXIT_MAX_HOLD, "held %s for the --max-hold of %s, so the command was stopped",
                    path, duration_format(keeper->options->max_hold).text);
    case FRONT_DIED:
        return fail(EXIT_LOST, "was killed while it held %s, so the command was stopped", path);
    default:
        return fail(EXIT_LOST,
                    "lost %s: its node was deleted or its session ended, so the "
                    "command was killed",
                    path);
    }
}

void keeper_supervise(struct keeper *keeper)
{
    int64_t max_hold = keeper->options->max_hold;
    struct supervision supervision = {
        .keeper = keeper, .hold_until = max_hold == UNSET ? NEVER : boot_time() + max_hold};

    keeper->listener = nesting_listen();
    lease_guard(&keeper->lease, keeper->lease.terminate_at, keeper->has_front);
    job_start(&keeper->job, zkl_token(keeper->hold), keeper->waited);

    supervision.cause = watch(&supervision);
    if (supervision.cause != NO_CAUSE) {
        terminate_job(&supervision);
        kill_job(&supervision);
    }
    lease_unguard(&keeper->lease);

    if (supervision.cause == ASKED_TO_END && zkl_check(keeper->hold) != ZKL_OK)
        supervision.cause = LOCK_LOST;
    if (supervision.cause == NO_CAUSE || supervision.cause == ASKED_TO_END)
        take_status(keeper);
    else
        keeper->verdict.status = explain(keeper, supervision.cause);
}
