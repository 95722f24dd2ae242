#include "core/survey.h"

#include "core/claim.h"
#include "core/tenure.h"

#include <utlist.h>

/* Asking after one node costs about as much as this many names in a listing. */
#define NAMES_PER_PROBE 32

void survey_refused(struct queue *queue, const struct reply *reply, const char *verb)
{
    struct fault fault;
    fault_from_reply(&fault, reply, verb, queue->path);
    queue_fail_lane(queue, LANE_WAITING, &fault);
}

/* Listings ------------------------------------------------------------------------------------ */

static void reconcile(struct queue *queue, struct view *listing)
{
    static const enum lane lanes[] = {LANE_LEAVING, LANE_ADMITTED, LANE_WAITING};
    for (size_t i = 0; i < sizeof lanes / sizeof *lanes; i++) {
        struct ticket *ticket;
        struct ticket *next;
        DL_FOREACH_SAFE (queue->lanes[lanes[i]], ticket, next)
            ticket_reconcile(ticket, listing);
    }
    for (size_t i = 0; i < listing->own_count; i++) {
        if (listing->own[i].presence == PRESENT)
            queue_delete_stray(queue, listing->own[i].text);
    }
}

static void install(struct queue *queue, const struct view *listing)
{
    view_clear(&queue->view);
    queue->view = *listing;
    queue->edition++;
    queue->listed = queue->session->step;
    queue->outdated = false;
}

static void absorb(struct queue *queue, const struct reply *reply)
{
    struct view listing;
    if (!view_load(&listing, reply, queue->session->id, queue->unnumbered)) {
        wire_break(queue->session);
        return;
    }
    reconcile(queue, &listing);

    /* Only a node of ours in the listing ties it to the parent that later nodes will have. */
    const struct ticket *first = queue->lanes[LANE_WAITING];
    if (queue->lanes[LANE_ADMITTED] || (first && first->node == NODE_PRESENT))
        install(queue, &listing);
    else
        view_clear(&listing);
}

static void on_retry(struct timer *timer)
{
    struct queue *queue = CONTAINER_OF(timer, struct queue, retry);
    if (queue->recovery == RECOVERY_NONE)
        queue->recovery = RECOVERY_DUE;
    queue_wake(queue);
}

/* Without a listing nothing can be granted, and a node whose create went unanswered cannot be
 * found. No watch tells of a change of permissions, so the search for it is repeated. */
static void listing_refused(struct queue *queue, const struct reply *reply)
{
    struct session *session = queue->session;
    const struct ticket *ticket;
    survey_refused(queue, reply, "list");
    queue->retry.fire = on_retry;
    DL_FOREACH (queue->lanes[LANE_LEAVING], ticket) {
        if (ticket->node == NODE_UNSURE)
            timer_set(&session->agenda, &queue->retry, session->now + SECOND);
    }
}

void survey_take_listing(struct queue *queue, const struct reply *reply)
{
    if (reply->status == STATUS_OK || reply->status == STATUS_NO_NODE)
        absorb(queue, reply);
    else
        listing_refused(queue, reply);
}

static void on_listing(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    queue->surveys--;
    if (request->note.epoch == queue->epoch)
        survey_take_listing(queue, reply);
}

void survey_list(struct queue *queue)
{
    struct message message = {.operation = OP_LIST, .path = queue->path};
    struct request *request = queue_send(queue, &message, on_listing);
    queue->surveys++;
    if (request)
        request->note.epoch = queue->epoch;
}

void survey_ensure(struct queue *queue)
{
    if (queue->surveys == 0)
        survey_list(queue);
}

/* Recovery ------------------------------------------------------------------------------------ */

static void on_recovered(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    survey_take_listing(queue, reply);
    if (queue->session->wire.broken)
        return;
    queue->recovery = RECOVERY_NONE;
    for (enum lane lane = 0; lane < LANE_NONE; lane++) {
        struct ticket *ticket;
        DL_FOREACH (queue->lanes[lane], ticket) {
            ticket_advance(ticket);
            claim_wake(ticket->claim);
        }
    }
}

static bool has_create_in_doubt(const struct queue *queue)
{
    for (enum lane lane = 0; lane < LANE_NONE; lane++) {
        const struct ticket *ticket;
        DL_FOREACH (queue->lanes[lane], ticket) {
            if (ticket->node == NODE_UNSURE || ticket->wants_heir)
                return true;
        }
    }
    return false;
}

/* A write from the old connection may still be on its way to the log. A write that does nothing
 * goes through the same pipeline, so the listing behind it shows the first if anything will. */
void survey_recover(struct queue *queue)
{
    if (has_create_in_doubt(queue))
        wire_send_barrier(queue->session, queue->path);
    queue->recovery = RECOVERY_ASKING;
    queue_send(queue, &(struct message){.operation = OP_LIST, .path = queue->path}, on_recovered);
}

/* Probes -------------------------------------------------------------------------------------- */

/* Tells a writer from the read node that may have replaced it in the view. */
static uint32_t probe_index(const struct queue *queue, const struct rival *rival)
{
    return 2 * (uint32_t)(rival - queue->view.rivals) + (rival->name.access == ACCESS_SHARED);
}

static void on_probe(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    queue->surveys--;
    if (reply->status != STATUS_NO_NODE || request->note.epoch != queue->edition)
        return;
    struct rival *rival = &queue->view.rivals[request->note.index / 2];
    if (rival->presence == PRESENT && probe_index(queue, rival) == request->note.index)
        view_remove(rival);
}

static void probe(struct queue *queue, const struct rival *rival)
{
    struct message message = {.operation = OP_EXISTS,
                              .path = wire_path(queue->session, queue->path, rival->text)};
    struct request *request = queue_send(queue, &message, on_probe);
    queue->surveys++;
    if (request) {
        request->note.epoch = queue->edition;
        request->note.index = probe_index(queue, rival);
    }
}

/* At the front of a long queue, it is cheaper to ask after the few ahead than to list them all. */
void survey_refresh(struct ticket *ticket, const struct rival *nearest, size_t count)
{
    struct queue *queue = ticket->queue;
    queue->outdated = false;
    if (count * NAMES_PER_PROBE > queue_length(queue)) {
        survey_list(queue);
        return;
    }
    tenure_watch(ticket);
    for (const struct rival *rival = &queue->view.rivals[queue->view.front]; rival <= nearest;
         rival++) {
        if (rival_obstructs(rival, ticket_place(ticket), ticket->access))
            probe(queue, rival);
    }
}
