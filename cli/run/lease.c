#include "lease.h"

#include "duration.h"
#include "report.h"

#include <signal.h>

/* A healthy hold always has 0.4 T left, which fits the longest grace, the margin and some slack. A
 * long one has about 0.55 T, so with the default grace an outage of T/3 stops nothing. */
enum { MARGINS_PER_SESSION = 16, DEFAULT_GRACES_PER_SESSION = 8, LONGEST_GRACES_PER_SESSION = 4 };

static bool create_timer(int signal_number, timer_t *out)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number};

    return timer_create(CLOCK_BOOTTIME, &event, out) == 0;
}

/* A time of 0 disarms it. */
static void set_timer(timer_t timer, int64_t time)
{
    struct itimerspec setting = {.it_value = {time / 1000, time % 1000 * 1000000}};

    timer_settime(timer, TIMER_ABSTIME, &setting, NULL);
}

int lease_plan(struct lease *lease, const struct options *options, int64_t session_timeout)
{
    int64_t longest_grace = session_timeout / LONGEST_GRACES_PER_SESSION;

    if (options->grace > longest_grace)
        return fail(EXIT_CONFIGURATION,
                    "--grace %s does not fit in the lease of a %s session; give at most %s, or a "
                    "--session-timeout of %s if the servers allow it",
                    duration_format(options->grace).text, duration_format(session_timeout).text,
                    duration_format(longest_grace).text,
                    duration_format(options->grace * LONGEST_GRACES_PER_SESSION).text);
    lease->grace =
        options->grace == UNSET ? session_timeout / DEFAULT_GRACES_PER_SESSION : options->grace;
    lease->margin = session_timeout / MARGINS_PER_SESSION;
    if (!create_timer(SIGCONT, &lease->waker) || !create_timer(SIGKILL, &lease->backstop))
        return fail_system("create a timer");
    return 0;
}

void lease_renew(struct lease *lease, const zkl_hold *hold)
{
    /* The clock is read first, so that a delay between the two makes the deadlines early. */
    int64_t now = boot_time();

    lease->kill_at = now + zkl_time_left(hold) - lease->margin;
    lease->terminate_at = lease->kill_at - lease->grace;
}

void lease_guard(const struct lease *lease, int64_t deadline, bool has_front)
{
    set_timer(lease->backstop, has_front ? lease->kill_at + lease->margin / 2 : 0);
    set_timer(lease->waker, deadline);
}

void lease_unguard(const struct lease *lease)
{
    set_timer(lease->backstop, 0);
    set_timer(lease->waker, 0);
}

int lease_pause(const struct lease *lease, int64_t deadline)
{
    /* Halving what remains lets a renewal count until the last moment. */
    return (int)later(1, earlier(lease->margin, (deadline - boot_time()) / 2));
}
