#include "core/renewal.h"

#include "core/claim.h"
#include "core/payload.h"

#include <utlist.h>

void renewal_begin(struct queue *queue, const char *name)
{
    queue_delete_stray(queue, name);
    if (queue->renewal == RENEWAL_NONE)
        queue->renewal = RENEWAL_DUE;
}

void renewal_end(struct queue *queue)
{
    timer_set(&queue->session->agenda, &queue->renewal_pause, NEVER);
    queue->renewal = RENEWAL_NONE;
    queue_wake(queue);
}

static void give_up(struct queue *queue, const char *because)
{
    struct fault fault;
    fault_set(&fault, ZKL_EEXHAUSTED,
              PATH_FORMAT " has used up its sequence numbers and %s; delete it while it is idle",
              queue->path, because);
    queue_fail_lane(queue, LANE_UNSENT, &fault);
    renewal_end(queue);
}

static void on_pause_over(struct timer *timer)
{
    renewal_end(CONTAINER_OF(timer, struct queue, renewal_pause));
}

/* Each attempt puts a node in the parent for a moment, so sessions must not keep in step. */
static void pause_while_busy(struct queue *queue)
{
    struct session *session = queue->session;
    uint64_t scatter = (session->id + session->serial) * UINT64_C(0x9e3779b97f4a7c15) >> 57;
    duration pause = milliseconds(20 + (int64_t)scatter) + 8 * session->wire.round_trip;
    queue->renewal = RENEWAL_PAUSED;
    queue->renewal_pause.fire = on_pause_over;
    timer_set(&session->agenda, &queue->renewal_pause, session->now + pause);

    struct ticket *ticket;
    struct ticket *next;
    DL_FOREACH_SAFE (queue->lanes[LANE_UNSENT], ticket, next) {
        /* An earlier lease of the same claim would keep the parent from ever being empty. */
        if (ticket->gate && ticket - 1 != ticket->gate && ticket[-1].node != NODE_NONE)
            claim_node_lost(ticket->claim, ticket, "has no number");
        ticket_block(ticket);
    }
}

static void on_children(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    struct node_name name;
    for (size_t i = 0; i < reply->child_count; i++) {
        if (!name_parse(reply->children[i], &name)) {
            give_up(queue, "has other children");
            return;
        }
    }
    pause_while_busy(queue);
}

static void on_deleted(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    if (reply->status == STATUS_NOT_EMPTY) {
        queue_send(queue, &(struct message){.operation = OP_LIST, .path = queue->path},
                   on_children);
    } else if (reply->status == STATUS_OK || reply->status == STATUS_NO_NODE) {
        queue->parent_missing = true;
        renewal_end(queue);
    } else {
        give_up(queue, "may not be deleted by this client");
    }
}

static void on_parent(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    struct message message = {.operation = OP_DELETE, .path = queue->path, .version = ANY_VERSION};
    if (reply->status == STATUS_NO_NODE)
        renewal_end(queue);
    else if (text_equals(reply->data, PAYLOAD_PARENT))
        queue_send(queue, &message, on_deleted);
    else
        give_up(queue, "was not made by zklock");
}

void renewal_advance(struct queue *queue)
{
    if (queue->renewal != RENEWAL_DUE)
        return;
    queue->renewal = RENEWAL_ASKING;
    queue_send(queue, &(struct message){.operation = OP_GET, .path = queue->path}, on_parent);
}
