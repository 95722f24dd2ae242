#include "core/tenure.h"

#include "core/claim.h"
#include "core/payload.h"
#include "core/queue.h"

/* A node that has lasted this long is worth a watch and a mark. Shorter ones pay for neither, and
 * a forced deletion is still noticed within the promised 250 ms. */
#define SETTLING_TIME (150 * MILLISECOND)

/* A mark that a successor waits for goes out as soon as it cannot hold up the new holder. */
#define TIME_TO_WAKE (200 * MICROSECOND)

/* The watch ----------------------------------------------------------------------------------- */

static void read_own_node(struct ticket *ticket, const struct reply *reply)
{
    if (reply->status == STATUS_NO_NODE)
        ticket_vanished(ticket);
    else if (reply->status == STATUS_OK && text_equals(reply->data, PAYLOAD_REVOKE))
        claim_revoked(ticket->claim);
}

static void on_watched(struct watcher *watcher, const struct message *read,
                       const struct reply *reply)
{
    (void)read;
    struct ticket *ticket = CONTAINER_OF(watcher, struct ticket, watcher);
    queue_wake(ticket->queue);
    if (reply->status == STATUS_OK && ticket->token == 0)
        ticket->token = reply->stat.czxid;
    if (reply->status != STATUS_OK && reply->status != STATUS_NO_NODE) {
        /* A holder keeps the node, which it may delete, until it has stopped its work. */
        struct fault fault;
        fault_from_reply(&fault, reply, "read its own node in", ticket->rule->path);
        ticket->wants_watch = false;
        claim_lose(ticket->claim, fault.detail);
        if (ticket->claim->state == CLAIM_WAITING)
            ticket_fail(ticket, &fault);
    }
    read_own_node(ticket, reply);
}

static void on_changed(struct watcher *watcher, enum change change, const char *path)
{
    (void)path;
    struct ticket *ticket = CONTAINER_OF(watcher, struct ticket, watcher);
    if (change == CHANGE_DELETED)
        ticket_vanished(ticket);
    else
        ticket_advance(ticket);
}

void tenure_watch(struct ticket *ticket)
{
    ticket->wants_watch = true;
    ticket_advance(ticket);
}

/* The mark ------------------------------------------------------------------------------------ */

/* A peer's latch loses its watch when the node ahead is written to. */
static bool may_mark(const struct ticket *ticket)
{
    return ticket->rule->dialect != DIALECT_CURATOR_LATCH;
}

/* The mark says that nothing is ahead of this node, which stays true. A successor that has read it
 * needs no listing when the node goes. The caller's data is written again as it is, which has the
 * successor list now and not then. Expecting the first version spares a revocation. */
static void send_mark(struct ticket *ticket)
{
    char data[PAYLOAD_SIZE];
    struct message message = {
        .operation = OP_SET, .path = ticket_path(ticket), .data = ticket->rule->data, .version = 0};
    if (ticket->rule->own_data)
        message.data = payload_append(message.data, KEY_HELD, ticket->token, data);
    wire_send(ticket->session, &message, NULL, NULL);
    ticket->wants_mark = false;
    ticket->contended = false;
}

static void on_settled(struct timer *timer)
{
    struct ticket *ticket = CONTAINER_OF(timer, struct ticket, settling);
    ticket->wants_mark = ticket->contended;
    tenure_watch(ticket);
}

static void settle_later(struct ticket *ticket)
{
    struct session *session = ticket->session;
    if (!timer_is_set(&ticket->settling))
        timer_set(&session->agenda, &ticket->settling, session->now + SETTLING_TIME);
}

void tenure_admitted(struct ticket *ticket)
{
    struct queue *queue = ticket->queue;
    const struct habit *habit = queue_habit(queue);
    ticket->contended =
        may_mark(ticket) &&
        (ticket->blocked || view_has_any_behind(&queue->view, ticket_place(ticket)) ||
         queue->handover == ticket->session->step);
    bool awaited = ticket->contended && ticket->access == ACCESS_EXCLUSIVE && !habit->brief_holds &&
                   !queue_next_is_local(ticket);
    if (awaited)
        timer_set(&ticket->session->agenda, &ticket->settling, ticket->session->now + TIME_TO_WAKE);
    else if (ticket->contended)
        settle_later(ticket);
}

/* A mark pays only if the successor can read it before the release. */
void tenure_given_up(struct ticket *ticket)
{
    const struct session *session = ticket->session;
    struct habit *habit = queue_habit(ticket->queue);
    duration time_to_read = session->wire.round_trip * 3 / 2 + MILLISECOND;
    if (ticket->lane == LANE_ADMITTED && ticket->access == ACCESS_EXCLUSIVE)
        habit->brief_holds = session->now - ticket->since < time_to_read;
}

/* The downgrade ------------------------------------------------------------------------------- */

static struct node_name heir_name(const struct ticket *ticket)
{
    struct node_name name = ticket->name;
    name.access = ACCESS_SHARED;
    return name;
}

/* The write node is read behind the heir's create: if it was gone by then, the heir is a usurper.
 */
static void on_write_node(const struct request *request, const struct reply *reply)
{
    struct ticket *ticket = request->owner;
    ticket->making_heir = false;
    if (ticket->wants_heir) {
        char write_node[NAME_SIZE];
        name_format(&ticket->name, write_node);
        watcher_abandon(&ticket->watcher);
        ticket->name = heir_name(ticket);
        ticket->wants_heir = false;
        queue_delete_stray(ticket->queue, write_node);
    }
    read_own_node(ticket, reply);
    ticket_advance(ticket);
}

static void on_heir(const struct request *request, const struct reply *reply)
{
    struct ticket *ticket = request->owner;
    ticket->wants_heir = reply->status == STATUS_OK || reply->status == STATUS_EXISTS;
}

static void send_heir(struct ticket *ticket)
{
    struct session *session = ticket->session;
    struct node_name name = heir_name(ticket);
    char text[NAME_SIZE];
    char data[PAYLOAD_SIZE];
    name_format(&name, text);
    struct message create = {.operation = OP_CREATE,
                             .path = wire_path(session, ticket->rule->path, text),
                             .data = ticket->rule->data,
                             .kind = KIND_EPHEMERAL};
    if (ticket->rule->own_data)
        create.data = payload_append(create.data, KEY_TOKEN, ticket->token, data);
    wire_send(session, &create, on_heir, ticket);
    wire_send(session, &(struct message){.operation = OP_GET, .path = ticket_path(ticket)},
              on_write_node, ticket);
    ticket->making_heir = true;
}

void tenure_downgrade(struct ticket *ticket, bool make_heir)
{
    queue_set_access(ticket, ACCESS_SHARED);
    queue_hand_over(ticket->queue);
    ticket->wants_heir = make_heir;
    ticket->wants_mark = false;
    ticket->contended = false;
    ticket_advance(ticket);
}

/* The whole ----------------------------------------------------------------------------------- */

void tenure_init(struct ticket *ticket)
{
    static const struct watcher_calls calls = {on_watched, on_changed};
    ticket->watcher.calls = &calls;
    ticket->settling.fire = on_settled;
}

/* A node that was found in a listing must be read for its token. */
void tenure_begin(struct ticket *ticket)
{
    ticket->wants_watch = ticket->token == 0;
    settle_later(ticket);
}

void tenure_advance(struct ticket *ticket)
{
    if (ticket->wants_mark)
        send_mark(ticket);
    if (ticket->wants_heir && !ticket->making_heir)
        send_heir(ticket);
    if (ticket->wants_watch && watcher_is_idle(&ticket->watcher))
        watcher_start(ticket->session, &ticket->watcher, OP_GET, ticket_path(ticket));
}

void tenure_end(struct ticket *ticket)
{
    watcher_abandon(&ticket->watcher);
    timer_set(&ticket->session->agenda, &ticket->settling, NEVER);
    ticket->wants_heir = false;
    ticket->wants_mark = false;
    ticket->contended = false;
}
