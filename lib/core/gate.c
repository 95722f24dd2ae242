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

/* A numbered lease keeps its place without the gate. Leaving early lets a busy semaphore's waiters
 * overlap their round trips, at the price that every session among them hears of each release. So
 * it is done only where waits are short, or the next in the gate shares our watch. */
static bool may_leave_early(const struct ticket *lease)
{
    bool is_alone = lease == lease->gate + 1 && is_last(lease);
    if (lease->lane != LANE_WAITING || lease->queue->unnumbered || !is_alone)
        return false;
    const struct habit *habit = queue_habit(lease->queue);
    return habit->last_node > 0 && (habit->quick_permits || queue_next_is_local(lease->gate));
}

void gate_leave_if_through(struct ticket *lease)
{
    struct ticket *gate = lease->gate;
    if (gate->lane == LANE_ADMITTED && may_leave_early(lease))
        gate->left_early = true;
    if (gate->left_early || (is_last(lease) && lease->lane == LANE_ADMITTED))
        ticket_leave(gate);
}

bool gate_lets_through(struct ticket *lease)
{
    const struct ticket *gate = lease->gate;
    if (gate->lane == LANE_ADMITTED)
        return true;
    if (gate->left_early && gate->node == NODE_PRESENT)
        return queue_is_ready(gate->queue);
    claim_node_lost(lease->claim, lease, "was never made");
    return false;
}

bool gate_is_needed(const struct ticket *gate)
{
    const struct claim *claim = gate->claim;
    return gate->left_early && claim->state == CLAIM_WAITING && !claim->starting_over &&
           gate[1].node != NODE_CREATING && gate[1].node != NODE_PRESENT;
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
