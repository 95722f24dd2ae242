/* When the job must be stopped, so that it is dead before the hold can end. With session timeout T:
 *
 *     TERM              KILL       backstop    the lease ends
 *      |----- grace -----|--- T/32 ---|--- T/32 ---|
 *
 * Two kernel timers stand behind a keeper that does not act. One sends it SIGCONT when the next
 * step is due, in case it was stopped. The backstop kills it, and the front then kills the job. */
#ifndef CLI_RUN_LEASE_H
#define CLI_RUN_LEASE_H

#include "options.h"

#include <time.h>

struct lease {
    int64_t grace;
    int64_t margin;
    int64_t terminate_at;
    int64_t kill_at;
    timer_t waker;
    timer_t backstop;
};

/* Returns 0, or an exit status that it has reported. */
int lease_plan(struct lease *lease, const struct options *options, int64_t session_timeout);

/* Moves the two deadlines to where the hold now puts them. */
void lease_renew(struct lease *lease, const zkl_hold *hold);

/* Arms the timers for a step that is due at `deadline`. With no front to take over, a late keeper
 * is better than a dead one. */
void lease_guard(const struct lease *lease, int64_t deadline, bool has_front);
void lease_unguard(const struct lease *lease);

/* How long to sleep before looking at the hold again, with a step due at `deadline`. */
int lease_pause(const struct lease *lease, int64_t deadline);

#endif
