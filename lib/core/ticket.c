#include "core/ticket.h"

#include "core/claim.h"
#include "core/parent.h"
#include "core/queue.h"
#include "core/renewal.h"
#include "core/tenure.h"

#include <utlist.h>

void ticket_init(struct ticket *ticket, struct claim *claim, const struct rule *rule,
                 enum access access)
{
    *ticket = (struct ticket){.claim = claim, .rule = rule, .access = access, .lane = LANE_NONE};
    tenure_init(ticket);
}

const char *ticket_path(const struct ticket *ticket)
{
    char name[NAME_SIZE];
    name_format(&ticket->name, name);
    return wire_path(ticket->session, ticket->rule->path, name);
}

int32_t ticket_place(const struct ticket *ticket)
{
    return ticket->queue->unnumbered ? PLACE_OF_OUR_LEASES : ticket->name.sequence;
}

struct ticket *ticket_next_for_heartbeat(struct session *session)
{
    struct ticket *ticket = session->heartbeat.nodes;
    DL_DELETE2(session->heartbeat.nodes, ticket, prev_node, next_node);
    DL_APPEND2(session->heartbeat.nodes, ticket, prev_node, next_node);
    return ticket;
}

static bool is_live(enum node_state node)
{
    return node != NODE_NONE && node != NODE_DELETING;
}

static void set_node(struct ticket *ticket, enum node_state node)
{
    struct ticket **nodes = &ticket->session->heartbeat.nodes;
    if (ticket->node == NODE_PRESENT)
        DL_DELETE2(*nodes, ticket, prev_node, next_node);
    if (node == NODE_PRESENT)
        DL_APPEND2(*nodes, ticket, prev_node, next_node);
    queue_count_live(ticket->queue, (int)is_live(node) - (int)is_live(ticket->node));
    ticket->node = node;
}

static void finish(struct ticket *ticket)
{
    tenure_end(ticket);
    set_node(ticket, NODE_NONE);
    queue_move(ticket, LANE_NONE);
    ticket->queue = NULL;
    claim_wake(ticket->claim);
}

/* Joining ------------------------------------------------------------------------------------- */

void ticket_join(struct ticket *ticket)
{
    struct fault fault;
    ticket->session = ticket->claim->session;
    ticket->blocked = false;
    ticket->serial_lent = false;
    ticket->queue = queue_for(ticket, &fault);
    if (ticket->queue)
        queue_move(ticket, LANE_UNSENT);
    else
        claim_fail(ticket->claim, &fault);
}

/* The create made no node that can be used. A lease that has lost its gate may not try again. */
static void start_over(struct ticket *ticket)
{
    queue_habit(ticket->queue)->last_node = 0;
    if (ticket->lane == LANE_LEAVING || (ticket->gate && ticket->gate->lane != LANE_ADMITTED)) {
        finish(ticket);
        return;
    }
    set_node(ticket, NODE_NONE);
    queue_move(ticket, LANE_UNSENT);
}

static void found_node(struct ticket *ticket, int32_t sequence)
{
    ticket->name.sequence = sequence;
    ticket->seen = ticket->session->step;
    set_node(ticket, NODE_PRESENT);
    tenure_begin(ticket);
    queue_wake(ticket->queue);
}

static void create_failed(struct ticket *ticket, const struct reply *reply)
{
    struct fault fault = {.code = ZKL_OK};
    queue_forget(ticket->queue);
    if (ticket->gate && ticket->gate->name.serial == ticket->name.serial)
        ticket->gate->serial_lent = false;
    if (reply->status == STATUS_NO_NODE)
        parent_was_missing(ticket->queue, &fault);
    else if (reply->status != STATUS_EXISTS)
        fault_from_reply(&fault, reply, "create a node in", ticket->rule->path);
    if (fault.code != ZKL_OK)
        ticket_fail(ticket, &fault);
    start_over(ticket);
}

static void on_create(const struct request *request, const struct reply *reply)
{
    struct ticket *ticket = request->owner;
    if (reply->status != STATUS_OK) {
        create_failed(ticket, reply);
        return;
    }
    struct node_name made;
    const char *text = strrchr(reply->path, '/') + 1;
    name_parse(text, &made);
    if (made.sequence == SEQUENCE_SPENT) {
        renewal_begin(ticket->queue, text);
        start_over(ticket);
        return;
    }
    ticket->token = reply->stat.czxid;
    found_node(ticket, made.sequence);
    queue_placed(ticket);
    ticket_advance(ticket);
}

/* No two creates that may succeed in one parent have the same serial, so one that commits after
 * all is seen to be a stray. A lease takes its gate's if it can: that shows an onlooker that the
 * two nodes are one contender. */
static uint32_t take_serial(struct ticket *ticket)
{
    struct ticket *gate = ticket->gate;
    if (!gate || gate->serial_lent)
        return ticket->session->serial++ & SERIAL_MASK;
    gate->serial_lent = true;
    return gate->name.serial;
}

void ticket_create(struct ticket *ticket)
{
    struct session *session = ticket->session;
    const struct rule *rule = ticket->rule;
    ticket->token = 0;
    ticket->name = (struct node_name){
        .dialect = rule->dialect,
        .access = ticket->access,
        .sequence = SEQUENCE_NONE,
        .may_downgrade = rule->may_downgrade && ticket->access == ACCESS_EXCLUSIVE,
        .permits = rule->permits,
        .serial = take_serial(ticket),
        .session = session->id,
    };
    struct message message = {.operation = OP_CREATE,
                              .path = ticket_path(ticket),
                              .data = rule->data,
                              .kind = ticket->queue->unnumbered ? KIND_EPHEMERAL : KIND_SEQUENTIAL};
    wire_send(session, &message, on_create, ticket);
    set_node(ticket, NODE_CREATING);
    queue_move(ticket, LANE_WAITING);
}

void ticket_block(struct ticket *ticket)
{
    ticket->blocked = true;
    if (!claim_will_wait(ticket->claim, ticket))
        ticket_leave(ticket);
}

void ticket_admit(struct ticket *ticket)
{
    tenure_admitted(ticket);
    queue_move(ticket, LANE_ADMITTED);
    claim_wake(ticket->claim);
    ticket_advance(ticket);
}

/* Leaving ------------------------------------------------------------------------------------- */

static void on_delete(const struct request *request, const struct reply *reply)
{
    struct ticket *ticket = request->owner;
    if (reply->status == STATUS_OK) {
        queue_deleted(ticket->queue);
    } else if (reply->status == STATUS_NO_NODE && ticket->expects_node) {
        queue_forget(ticket->queue);
        claim_node_lost(ticket->claim, ticket, "was deleted by someone else");
    } else if (reply->status != STATUS_NO_NODE) {
        claim_delete_refused(ticket->claim, ticket, reply);
    }
    finish(ticket);
}

void ticket_advance(struct ticket *ticket)
{
    if (ticket->node != NODE_PRESENT || !queue_is_ready(ticket->queue))
        return;
    if (ticket->lane != LANE_LEAVING) {
        tenure_advance(ticket);
    } else if (!ticket->making_heir) {
        struct message message = {
            .operation = OP_DELETE, .path = ticket_path(ticket), .version = ANY_VERSION};
        tenure_end(ticket);
        wire_send(ticket->session, &message, on_delete, ticket);
        set_node(ticket, NODE_DELETING);
    }
}

static void withdraw(struct ticket *ticket, bool expects_node)
{
    ticket->expects_node = expects_node;
    queue_move(ticket, LANE_LEAVING);
    if (ticket->node == NODE_NONE)
        finish(ticket);
    else
        ticket_advance(ticket);
}

static bool is_queued(const struct ticket *ticket)
{
    return ticket->lane != LANE_LEAVING && ticket->lane != LANE_NONE;
}

void ticket_leave(struct ticket *ticket)
{
    if (!is_queued(ticket))
        return;
    bool admitted = ticket->lane == LANE_ADMITTED;
    tenure_given_up(ticket);
    if (admitted)
        queue_hand_over(ticket->queue);
    withdraw(ticket, admitted && !ticket->rule->is_gate);
}

void ticket_fail(struct ticket *ticket, const struct fault *fault)
{
    if (!is_queued(ticket))
        return;
    claim_fail(ticket->claim, fault);
    withdraw(ticket, false);
}

void ticket_undeletable(struct ticket *ticket, const struct reply *reply)
{
    struct fault fault;
    if (!is_queued(ticket))
        return;
    fault_from_reply(&fault, reply, "delete its own node in", ticket->rule->path);
    claim_lose(ticket->claim, fault.detail);
    ticket_fail(ticket, &fault);
}

/* Recovery ------------------------------------------------------------------------------------ */

void ticket_vanished(struct ticket *ticket)
{
    if (!is_queued(ticket))
        return;
    queue_forget(ticket->queue);
    claim_node_lost(ticket->claim, ticket, "was deleted by someone else");
    withdraw(ticket, false);
}

void ticket_disconnected(struct ticket *ticket)
{
    ticket->making_heir = false; /* if it was made, it is deleted as a stray and made again */
    if (ticket->node == NODE_CREATING)
        set_node(ticket, NODE_UNSURE);
    if (ticket->node == NODE_DELETING) {
        set_node(ticket, NODE_PRESENT);
        ticket->expects_node = false;
    }
}

void ticket_expired(struct ticket *ticket)
{
    if (is_queued(ticket))
        claim_node_lost(ticket->claim, ticket, "went with its expired session");
    finish(ticket);
}

void ticket_reconcile(struct ticket *ticket, struct view *listing)
{
    if (ticket->node == NODE_CREATING)
        return;
    const struct rival *own = view_take_own(listing, &ticket->name);
    if (own && ticket->node == NODE_UNSURE)
        found_node(ticket, own->name.sequence);
    else if (own)
        ticket->seen = ticket->session->step;
    else if (ticket->node == NODE_UNSURE)
        start_over(ticket);
    else
        ticket_vanished(ticket);
}
