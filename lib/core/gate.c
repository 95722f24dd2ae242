#include "core/gate.h"

#include "core/claim.h"
#include "core/queue.h"

#define RECOUNT_INTERVAL (20 * MILLISECOND)
#define LONGEST_PASSAGE SECOND

/* The number of leases that follow the gate among its claim's tickets. */
static size_t weight_of(const struct ticket *gate)
{
    const struct ticket *end = gate->claim->tickets + gate->claim->count;
    const struct ticket *lease = gate + 1;
    while (lease < end && lease->gate == gate)
        lease++;
    return (size_t)(lease - gate) - 1;
}

static bool is_last(const struct ticket *lease)
{
    return lease + 1 == lease->claim->tickets + lease->claim->count || lease[1].gate != lease->gate;
}

/* The gate's delete cannot go out behind the lease's create, though that would save a round trip:
 * the server may have reaped the leases' empty parent, and the waiter would lose its turn. */
void gate_leave_if_through(struct ticket *lease)
{
    if (is_last(lease) && lease->lane == LANE_ADMITTED)
        ticket_leave(lease->gate);
}

static bool is_stuck_at(const struct ticket *gate)
{
    return gate->claim->state == CLAIM_WAITING && gate->rule->is_gate && gate->lane == LANE_WAITING;
}

static void on_count(const struct request *request, const struct reply *reply)
{
    struct ticket *gate = request->owner;
    if (is_stuck_at(gate) && (size_t)reply->stat.children + weight_of(gate) > gate->rule->permits)
        claim_fail_busy(gate->claim);
}

/* Asked only of a gate with a node, whose delete will be answered after this. */
static void count_leases(struct ticket *gate)
{
    struct session *session = gate->session;
    struct message message = {.operation = OP_EXISTS, .path = gate[1].rule->path};
    if (gate->node == NODE_PRESENT && queue_is_ready(gate->queue))
        wire_send(session, &message, on_count, gate);
    timer_set(&session->agenda, &gate->claim->recount,
              session->now + RECOUNT_INTERVAL + session->wire.round_trip);
}

static void on_recount(struct timer *timer)
{
    struct claim *claim = CONTAINER_OF(timer, struct claim, recount);
    if (claim->cursor == claim->count || !is_stuck_at(&claim->tickets[claim->cursor]))
        return;
    struct ticket *gate = &claim->tickets[claim->cursor];
    if (gate->blocked && claim->session->connected &&
        claim->session->now - gate->since > LONGEST_PASSAGE)
        claim_fail_busy(claim);
    else
        count_leases(gate);
}

bool gate_keeps_try_waiting(struct ticket *ticket)
{
    if (!is_stuck_at(ticket))
        return false;
    ticket->claim->recount.fire = on_recount;
    count_leases(ticket);
    return true;
}
