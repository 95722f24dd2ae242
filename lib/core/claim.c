#include "core/claim.h"

#include "core/gate.h"
#include "core/queue.h"
#include "core/tenure.h"

#include <utlist.h>

/* Closing a session puts the paths of all its nodes in one transaction, which must stay under
 * ZooKeeper's packet limit of 1 MiB. Downgrades may use what acquires leave free. */
#define PATH_BYTES_FOR_ACQUIRES 800000
#define PATH_BYTES_IN_ALL 950000

/* A short timeout must not do worse than a try, so an answer on its way is awaited this long. */
#define OVERTIME (200 * MILLISECOND)

static void tell(struct claim *claim, enum notice notice)
{
    claim->session->ports->tell_claim(claim, notice);
}

static void set_deadline(struct claim *claim, duration from_now)
{
    struct session *session = claim->session;
    timer_set(&session->agenda, &claim->deadline, after(session->now, from_now));
}

/* The last, once all have been admitted. */
static struct ticket *awaited_ticket(const struct claim *claim)
{
    return &claim->tickets[claim->cursor < claim->count ? claim->cursor : claim->count - 1];
}

static const char *path_of(const struct claim *claim)
{
    return awaited_ticket(claim)->rule->lock;
}

static size_t path_bytes(const struct ticket *ticket)
{
    return strlen(ticket->rule->path) + NAME_SIZE + 1;
}

static bool reserve(struct claim *claim, size_t bytes, size_t limit)
{
    if (claim->session->reserved + bytes > limit)
        return false;
    claim->session->reserved += bytes;
    claim->reserved += bytes;
    return true;
}

/* Returns whether all the nodes are gone. They go from the last to the first. */
static bool withdraw(struct claim *claim)
{
    if (claim->leaving == 0) {
        claim->leaving = claim->count;
        for (size_t i = claim->count; i-- > 0;)
            ticket_leave(&claim->tickets[i]);
    }
    while (claim->leaving > 0 && claim->tickets[claim->leaving - 1].lane == LANE_NONE)
        claim->leaving--;
    return claim->leaving == 0;
}

void claim_wake(struct claim *claim)
{
    task_wake(&claim->session->agenda, &claim->task);
}

static void set_state(struct claim *claim, enum claim_state state)
{
    struct session *session = claim->session;
    session->holds -= claim->state == CLAIM_HELD;
    session->holds += state == CLAIM_HELD;
    session->waiters -= claim->state == CLAIM_WAITING;
    claim->state = state;
    timer_set(&session->agenda, &claim->deadline, NEVER);
    timer_set(&session->agenda, &claim->recount, NEVER);
}

/* Waiting ------------------------------------------------------------------------------------- */

void claim_fail(struct claim *claim, const struct fault *fault)
{
    if (claim->state != CLAIM_WAITING)
        return;
    claim->fault = *fault;
    set_state(claim, CLAIM_ENDING);
    claim_wake(claim);
    tell(claim, NOTICE_FAILED);
}

void claim_fail_busy(struct claim *claim)
{
    struct fault fault;
    fault_set(&fault, ZKL_EBUSY, PATH_FORMAT " is held, or someone is queued ahead",
              path_of(claim));
    claim_fail(claim, &fault);
}

void claim_cancel(struct claim *claim)
{
    struct fault fault;
    if (claim->state != CLAIM_WAITING)
        return;
    fault_set(&fault, ZKL_ECANCELED, "the acquire of " PATH_FORMAT " was cancelled",
              path_of(claim));
    claim_fail(claim, &fault);
}

bool claim_will_wait(struct claim *claim, struct ticket *blocked)
{
    if (claim->state != CLAIM_WAITING)
        return false;
    if (claim->trying && !gate_keeps_try_waiting(blocked)) {
        claim_fail_busy(claim);
        return false;
    }
    if (!claim->queued && !claim->trying)
        tell(claim, NOTICE_QUEUED);
    claim->queued = true;
    claim->has_waited = true;
    return true;
}

static void time_out(struct claim *claim)
{
    const struct session *session = claim->session;
    const struct ticket *awaited = awaited_ticket(claim);
    bool blocked = awaited->blocked && awaited->lane != LANE_ADMITTED;
    if (session->connected && (blocked || (claim->trying && claim->has_waited))) {
        claim_fail_busy(claim);
    } else if (session->connected && !claim->trying) {
        claim->trying = true;
        set_deadline(claim, OVERTIME);
        if (awaited->queue)
            queue_wake(awaited->queue);
    } else {
        struct fault fault;
        fault_set(&fault, ZKL_EUNAVAILABLE, "ZooKeeper did not answer for " PATH_FORMAT,
                  path_of(claim));
        claim_fail(claim, &fault);
    }
}

static void grant(struct claim *claim)
{
    claim->granted = claim->session->now;
    set_state(claim, CLAIM_HELD);
    set_deadline(claim, claim->max_hold);
    tell(claim, NOTICE_GRANTED);
    if (claim->revoked)
        tell(claim, NOTICE_REVOKED);
}

/* A semaphore's leases join together, so that all of them are made behind the gate. */
static void join_next(struct claim *claim)
{
    const struct rule *rule = claim->tickets[claim->cursor].rule;
    for (size_t i = claim->cursor;
         i < claim->count && claim->tickets[i].rule == rule && claim->state == CLAIM_WAITING; i++)
        ticket_join(&claim->tickets[i]);
}

static void pursue(struct claim *claim)
{
    if (claim->starting_over) {
        if (!withdraw(claim))
            return;
        claim->starting_over = false;
        claim->queued = false;
        claim->revoked = false;
        claim->cursor = 0;
    }
    for (; claim->cursor < claim->count; claim->cursor++) {
        struct ticket *ticket = &claim->tickets[claim->cursor];
        if (ticket->lane == LANE_NONE)
            join_next(claim);
        if (ticket->gate)
            gate_leave_if_through(ticket);
        if (ticket->lane != LANE_ADMITTED)
            return;
    }
    if (heartbeat_allows_grant(claim->session))
        grant(claim);
}

/* Holding ------------------------------------------------------------------------------------- */

static void lose(struct claim *claim)
{
    set_state(claim, CLAIM_LOST);
    if (claim->max_hold != NEVER)
        timer_set(&claim->session->agenda, &claim->deadline,
                  after(after(claim->granted, claim->max_hold), claim->grace));
    tell(claim, NOTICE_LOST);
}

void claim_lose(struct claim *claim, const char *because)
{
    if (claim->state != CLAIM_HELD)
        return;
    fault_set(&claim->fault, ZKL_ELOST, "lost " PATH_FORMAT ": %s", path_of(claim), because);
    lose(claim);
}

void claim_node_lost(struct claim *claim, const struct ticket *ticket, const char *how)
{
    bool unnoticed = claim->releasing && claim->fault.code == ZKL_OK;
    if (claim->state == CLAIM_WAITING) {
        claim->starting_over = true;
        claim_wake(claim);
    } else if (claim->state == CLAIM_HELD || unnoticed) {
        fault_set(&claim->fault, ZKL_ELOST, "lost " PATH_FORMAT ": its node %s", ticket->rule->lock,
                  how);
        claim->release_result = ZKL_ELOST;
    }
    if (claim->state == CLAIM_HELD)
        lose(claim);
}

void claim_set_suspect(struct claim *claim, bool suspect)
{
    if (claim->state != CLAIM_HELD || claim->suspect == suspect)
        return;
    claim->suspect = suspect;
    tell(claim, suspect ? NOTICE_SUSPECT : NOTICE_RESTORED);
}

void claim_revoked(struct claim *claim)
{
    if (!claim->revoked && claim->state == CLAIM_HELD)
        tell(claim, NOTICE_REVOKED);
    claim->revoked = true;
}

void claim_downgrade(struct claim *claim)
{
    tenure_downgrade(claim->tickets, reserve(claim, path_bytes(claim->tickets), PATH_BYTES_IN_ALL));
}

/* Ending -------------------------------------------------------------------------------------- */

/* `unfinished` is the result if nothing worse has happened. */
static void report_release(struct claim *claim, int unfinished)
{
    if (!claim->releasing)
        return;
    claim->releasing = false;
    if (claim->release_result == ZKL_OK)
        claim->release_result = unfinished;
    tell(claim, NOTICE_RELEASED);
}

void claim_release(struct claim *claim)
{
    struct session *session = claim->session;
    claim_cancel(claim);
    claim->release_result = claim->fault.code == ZKL_ELOST ? ZKL_ELOST : ZKL_OK;
    claim->releasing = true;
    set_state(claim, CLAIM_ENDING);
    set_deadline(claim, session->settings.connect_timeout);
    claim_wake(claim);
    if (claim->release_result == ZKL_ELOST && !session->connected)
        report_release(claim, ZKL_ELOST);
}

void claim_delete_refused(struct claim *claim, const struct ticket *ticket,
                          const struct reply *reply)
{
    struct fault fault;
    if (!claim->releasing || claim->release_result != ZKL_OK)
        return;
    claim->release_result =
        fault_from_reply(&fault, reply, "delete its node in", ticket->rule->path);
    if (claim->fault.code == ZKL_OK)
        claim->fault = fault;
}

void claim_refused(struct claim *claim, const struct fault *fault)
{
    claim_fail(claim, fault);
    report_release(claim, ZKL_EUNAVAILABLE);
}

void claim_close(struct claim *claim)
{
    struct fault fault;
    fault_closed(&fault);
    claim_fail(claim, &fault);
    claim_lose(claim, fault.detail);
    report_release(claim, ZKL_ECLOSED);
    set_state(claim, CLAIM_ENDING);
    claim_wake(claim);
}

static void finish(struct claim *claim)
{
    struct session *session = claim->session;
    report_release(claim, ZKL_OK);
    set_state(claim, CLAIM_FINISHED);
    task_cancel(&session->agenda, &claim->task);
    session->reserved -= claim->reserved;
    DL_DELETE(session->claims, claim);
    tell(claim, NOTICE_FINISHED);
}

/* The whole ----------------------------------------------------------------------------------- */

static void advance(struct task *task)
{
    struct claim *claim = CONTAINER_OF(task, struct claim, task);
    if (claim->state == CLAIM_WAITING)
        pursue(claim);
    else if (claim->state == CLAIM_ENDING && withdraw(claim))
        finish(claim);
}

static void on_deadline(struct timer *timer)
{
    struct claim *claim = CONTAINER_OF(timer, struct claim, deadline);
    switch (claim->state) {
    case CLAIM_WAITING:
        time_out(claim);
        break;
    case CLAIM_HELD:
        claim_lose(claim, "its maximum hold time is over");
        break;
    case CLAIM_LOST: /* the grace after the maximum hold time */
        set_state(claim, CLAIM_ENDING);
        claim_wake(claim);
        break;
    default:
        report_release(claim, ZKL_EUNAVAILABLE);
    }
}

int claim_start(struct session *session, struct claim *claim, duration timeout)
{
    claim->session = session;
    if (session->refusal.code != ZKL_OK) {
        claim->fault = session->refusal;
        return claim->fault.code;
    }
    size_t bytes = 0;
    for (size_t i = 0; i < claim->count; i++)
        bytes += path_bytes(&claim->tickets[i]);
    if (!reserve(claim, bytes, PATH_BYTES_FOR_ACQUIRES))
        return fault_set(&claim->fault, ZKL_ELIMIT,
                         "this client has too many nodes: their paths may take %d bytes in all",
                         PATH_BYTES_FOR_ACQUIRES);

    claim->state = CLAIM_WAITING;
    claim->number = ++session->claims_started;
    claim->started = session->now;
    claim->trying = timeout <= 0;
    claim->task.run = advance;
    claim->deadline.fire = on_deadline;
    session->waiters++;
    DL_APPEND(session->claims, claim);
    set_deadline(claim, claim->trying ? session->settings.connect_timeout : timeout);
    claim_wake(claim);
    return ZKL_OK;
}
