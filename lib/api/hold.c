#include "api/hold.h"

#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

zkl_hold *hold_allocate(zkl_lock *lock, zkl_mode mode, size_t tickets)
{
    zkl_hold *hold = malloc(sizeof *hold + tickets * sizeof(struct ticket));
    if (!hold)
        return NULL;
    *hold = (zkl_hold){.client = lock->client,
                       .verdict = ZKL_EBUSY,
                       .references = 1,
                       .lock = lock_ref(lock),
                       .base = hold,
                       .mode = mode,
                       .entries = 1,
                       .claim = {.tickets = hold->tickets,
                                 .count = tickets,
                                 .max_hold = lock->max_hold,
                                 .grace = lock->grace}};
    return hold;
}

zkl_hold *zkl_hold_ref(zkl_hold *hold)
{
    if (hold)
        hold->references++;
    return hold;
}

void zkl_hold_unref(zkl_hold *hold)
{
    while (hold && !client_is_inherited(hold->client) && --hold->references == 0) {
        zkl_hold *base = hold->base != hold ? hold->base : NULL;
        zkl_lock_free(hold->lock);
        free(hold);
        hold = base;
    }
}

int hold_check_handle(const zkl_hold *hold)
{
    return hold ? client_check(hold->client) : error_invalid("the hold is NULL");
}

zkl_client *hold_client(const zkl_hold *hold)
{
    return hold->client;
}

const char *hold_path(const zkl_hold *hold)
{
    const zkl_lock *lock = hold->lock;
    return hold->mode == ZKL_EXCLUSIVE && !lock->members && lock->permits == 0 ? lock->path : NULL;
}

int hold_explain(const zkl_hold *hold, int result)
{
    if (result == ZKL_OK)
        return result;
    zkl_client *client = hold->client;
    struct fault *fault = thread_fault();
    const char *path = hold->base->tickets->rule->lock;
    pthread_mutex_lock(&client->mutex);
    if (hold->base->claim.fault.code == result) {
        *fault = hold->base->claim.fault;
    } else if (result == ZKL_EUNAVAILABLE) {
        fault_set(fault, result, "the release of " PATH_FORMAT " goes on in the background", path);
        client_explain_outage(client, fault);
    } else if (result == ZKL_ECLOSED) {
        fault_closed(fault);
    } else if (result == ZKL_EBUSY || result == ZKL_ELOST) {
        fault_set(fault, result, "the hold on " PATH_FORMAT " %s", path,
                  result == ZKL_EBUSY ? "has not been granted yet" : "has been released");
    } else {
        fault_set(fault, result, "cannot release " PATH_FORMAT ": %s", path, zkl_strerror(result));
    }
    pthread_mutex_unlock(&client->mutex);
    return result;
}

void hold_invalidate(zkl_hold *hold, int verdict)
{
    hold->verdict = verdict;
    hold->until = 0;
}

/* The lease is read before the hold: a step marks lost holds before it publishes a new lease. */
static duration time_left(const zkl_hold *hold)
{
    instant now = clock_now();
    instant lease_until = hold->client->lease_until;
    return earlier(lease_until, hold->until) - now;
}

/* The clock says no, but the core may be a moment behind or ahead. A step settles it, so that a
 * failure is final and the loss is raised, however late the alarm's thread may be. */
static int settle(const zkl_hold *hold, duration *left)
{
    zkl_client *client = hold->client;
    int verdict = hold->verdict;
    if (verdict == ZKL_OK) {
        client_enter(client);
        verdict = hold->verdict;
        *left = earlier(client->session.lease.until, hold->until) - client->session.now;
        client_leave(client);
    }
    return hold_explain(hold, verdict);
}

static int check(const zkl_hold *hold, duration *left)
{
    int result = hold_check_handle(hold);
    if (result != ZKL_OK)
        return result;
    *left = time_left(hold);
    return *left > 0 ? ZKL_OK : settle(hold, left);
}

int zkl_check(const zkl_hold *hold)
{
    duration left;
    return check(hold, &left);
}

int64_t zkl_time_left(const zkl_hold *hold)
{
    duration left = 0;
    return check(hold, &left) == ZKL_OK ? left / MILLISECOND : 0;
}

int64_t zkl_token(const zkl_hold *hold)
{
    return hold ? hold->token : 0;
}

/* A member's last ticket is the one that it keeps. Tickets do not change once they are granted. */
int64_t zkl_token_of(const zkl_hold *hold, const zkl_lock *member)
{
    if (zkl_token(hold) == 0 || !member)
        return 0;
    const zkl_lock *lock = hold->lock;
    if (!lock->members)
        return strcmp(lock->path, member->path) == 0 ? hold->token : 0;
    size_t end = 0;
    for (size_t i = 0; i < lock->member_count; i++) {
        end += lock->members[i]->tickets;
        if (strcmp(lock->members[i]->path, member->path) == 0)
            return hold->tickets[end - 1].token;
    }
    return 0;
}
