#include "core/vigil.h"

#include "core/payload.h"
#include "core/survey.h"
#include "core/tenure.h"

/* More readers than this are better served by one listing when their turn comes. */
#define LARGEST_WATCHED_TURN 32

/* Our own nodes ------------------------------------------------------------------------------- */

/* The next of our readers, if the ticket is one and no writer stands between them. */
static struct ticket *fellow_reader(const struct ticket *ticket)
{
    struct view *view = &ticket->queue->view;
    struct ticket *next = ticket->next;
    struct rival *nearest;
    if (!next || ticket->access != ACCESS_SHARED || next->access != ACCESS_SHARED ||
        next->node != NODE_PRESENT)
        return NULL;
    size_t writers = view_count_ahead(view, ticket_place(next), ACCESS_SHARED, &nearest);
    return writers == 0 || nearest->name.sequence <= ticket_place(ticket) ? next : NULL;
}

/* Watches the nodes that will be admitted together, so that a rival's going is all that we need to
 * hear. Behind a hold that is too brief for a mark, that would cost more than it saves. */
static void watch_next_turn(struct ticket *ticket)
{
    for (size_t count = 0; ticket && ticket->node == NODE_PRESENT && count < LARGEST_WATCHED_TURN;
         count++) {
        tenure_watch(ticket);
        ticket = fellow_reader(ticket);
    }
}

void vigil_vouch_for(struct ticket *ticket)
{
    if (ticket->token != 0 && watcher_is_idle(&ticket->watcher) && fellow_reader(ticket))
        survey_ensure(ticket->queue);
    else if (ticket->queue->surveys == 0)
        tenure_watch(ticket);
}

/* The rival ahead ----------------------------------------------------------------------------- */

static void rival_went(struct queue *queue, const char *name)
{
    struct rival *rival = view_find(&queue->view, name);
    if (!rival)
        return;
    if (queue->heir_is_absent && watcher_is_armed(&queue->heir_watcher))
        rival->presence = GONE;
    else
        view_remove(rival);
    queue->outdated = true;
}

/* A write that is no mark is most likely that of a holder whose data is its caller's. */
static void read_rival(struct queue *queue, const char *name, const struct reply *reply)
{
    const struct rival *rival = view_find(&queue->view, name);
    if (!rival || !rival->name.ours || rival->name.access != ACCESS_EXCLUSIVE)
        return;
    if (payload_number(reply->data, KEY_HELD) == reply->stat.czxid) {
        view_remove_ahead_of(&queue->view, rival);
        watch_next_turn(queue->lanes[LANE_WAITING]);
    } else if (reply->stat.version > 0) {
        queue->outdated = true;
    }
}

static void on_watched(struct watcher *watcher, const struct message *read,
                       const struct reply *reply)
{
    struct queue *queue = CONTAINER_OF(watcher, struct queue, watcher);
    const char *name = strrchr(read->path, '/') + 1;
    queue_wake(queue);
    if (read->operation == OP_LIST)
        survey_take_listing(queue, reply);
    else if (reply->status == STATUS_OK)
        read_rival(queue, name, reply);
    else if (reply->status == STATUS_NO_NODE)
        rival_went(queue, name);
    else
        survey_refused(queue, reply, "read the node ahead in");
}

static void on_changed(struct watcher *watcher, enum change change, const char *path)
{
    struct queue *queue = CONTAINER_OF(watcher, struct queue, watcher);
    struct ticket *first = queue->lanes[LANE_WAITING];
    queue_wake(queue);
    if (change == CHANGE_DELETED)
        rival_went(queue, strrchr(path, '/') + 1);
    else if (change == CHANGE_DATA && first && first->node == NODE_PRESENT)
        tenure_watch(first); /* most likely a mark, so that our turn is next */
}

static void on_heir_watched(struct watcher *watcher, const struct message *read,
                            const struct reply *reply)
{
    (void)read;
    CONTAINER_OF(watcher, struct queue, heir_watcher)->heir_is_absent =
        reply->status == STATUS_NO_NODE;
}

/* A writer that is next would otherwise have to ask, once the writer ahead has gone, whether it has
 * left a read node. It is enough that this watcher is no longer armed if it has. */
static void watch_heir(struct ticket *ticket, const struct rival *nearest, size_t count)
{
    struct queue *queue = ticket->queue;
    char name[NAME_SIZE];
    if (count == 1 && ticket->access == ACCESS_EXCLUSIVE && rival_names_heir(nearest, name))
        watcher_start(queue->session, &queue->heir_watcher, OP_EXISTS,
                      wire_path(queue->session, queue->path, name));
    else
        watcher_stop(&queue->heir_watcher);
}

static void watch_rival(struct ticket *ticket, const struct rival *nearest, size_t count)
{
    struct queue *queue = ticket->queue;
    struct session *session = queue->session;
    queue->outdated = false;
    watcher_start(session, &queue->watcher, OP_GET, wire_path(session, queue->path, nearest->text));
    watch_heir(ticket, nearest, count);
    if (!nearest->name.ours)
        return; /* a peer's going calls for a listing anyway */
    bool look = forecast_wants_listing(queue, nearest, count);
    if (count == 1 || look)
        tenure_watch(ticket);
    if (look)
        survey_ensure(queue);
}

void vigil_init(struct queue *queue)
{
    static const struct watcher_calls rival_calls = {on_watched, on_changed};
    static const struct watcher_calls heir_calls = {on_heir_watched, NULL};
    queue->watcher.calls = &rival_calls;
    queue->heir_watcher.calls = &heir_calls;
}

void vigil_keep(struct ticket *ticket, const struct rival *nearest, size_t count)
{
    struct queue *queue = ticket->queue;
    struct session *session = queue->session;
    if (queue->surveys > 0 && queue->listed != session->step)
        return;

    if (ticket->access == ACCESS_PERMIT)
        watcher_start(session, &queue->watcher, OP_LIST, queue->path);
    else if (nearest->presence == UNKNOWN_HEIR)
        survey_list(queue);
    else if (queue->outdated && count > 1)
        survey_refresh(ticket, nearest, count);
    else
        watch_rival(ticket, nearest, count);
}

void vigil_end(struct queue *queue)
{
    watcher_stop(&queue->watcher);
    watcher_stop(&queue->heir_watcher);
    queue->outdated = false;
}
