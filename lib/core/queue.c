#include "core/queue.h"

#include "core/admission.h"
#include "core/claim.h"
#include "core/renewal.h"
#include "core/survey.h"
#include "core/terms.h"
#include "core/vigil.h"

#include <utlist.h>

/* So many adjacent nodes in a row make it likely that the next will be too. */
#define CONVINCING_STREAK 2

/* A path that is used again and again keeps its queue between two uses, for this long. */
#define LINGER (50 * MILLISECOND)

static bool has_tickets(const struct queue *queue)
{
    for (enum lane lane = 0; lane < LANE_NONE; lane++) {
        if (queue->lanes[lane])
            return true;
    }
    return false;
}

static void destroy(struct queue *queue)
{
    struct session *session = queue->session;
    queue_forget(queue);
    renewal_end(queue);
    timer_set(&session->agenda, &queue->linger, NEVER);
    timer_set(&session->agenda, &queue->retry, NEVER);
    task_cancel(&session->agenda, &queue->task);
    HASH_DEL(session->queues, queue);
    free(queue);
}

static void on_lingered(struct timer *timer)
{
    struct queue *queue = CONTAINER_OF(timer, struct queue, linger);
    queue->revisited = false;
    queue_wake(queue);
}

static void retire(struct queue *queue)
{
    struct session *session = queue->session;
    if (queue->revisited && queue->view.covered != SEQUENCE_NONE)
        timer_set(&session->agenda, &queue->linger, session->now + LINGER);
    else
        destroy(queue);
}

static void advance(struct task *task)
{
    struct queue *queue = CONTAINER_OF(task, struct queue, task);
    if (queue->recovery == RECOVERY_DUE && queue->session->connected)
        survey_recover(queue);
    if (queue_is_ready(queue))
        admission_advance(queue);
    if (!has_tickets(queue) && queue->requests == 0 && queue->recovery == RECOVERY_NONE)
        retire(queue);
}

static struct queue *create(struct session *session, const char *path)
{
    size_t length = strlen(path);
    struct queue *queue = malloc(sizeof *queue + length + 1);
    if (!queue)
        return NULL;
    *queue = (struct queue){
        .session = session, .task.run = advance, .linger.fire = on_lingered, .view = EMPTY_VIEW};
    vigil_init(queue);
    memcpy(queue->path, path, length + 1);
    HASH_ADD_KEYPTR(hh, session->queues, queue->path, length, queue);
    if (queue->hh.tbl)
        return queue;
    free(queue);
    return NULL;
}

static bool has_contenders(const struct queue *queue)
{
    return queue->lanes[LANE_UNSENT] || queue->lanes[LANE_WAITING] || queue->lanes[LANE_ADMITTED];
}

struct queue *queue_for(const struct ticket *ticket, struct fault *fault)
{
    const struct rule *rule = ticket->rule;
    bool unnumbered = ticket->access == ACCESS_PERMIT && rule->dialect == DIALECT_KAZOO;
    struct queue *queue;
    HASH_FIND_STR(ticket->session->queues, rule->path, queue);
    if (queue && queue->unnumbered != unnumbered && timer_is_set(&queue->linger)) {
        destroy(queue);
        queue = NULL;
    }
    if (queue && queue->unnumbered != unnumbered) {
        terms_limits_differ(fault, rule, 0);
        return NULL;
    }
    if (queue && has_contenders(queue) && queue->permits != rule->permits) {
        terms_limits_differ(fault, rule, queue->permits);
        return NULL;
    }
    if (!queue)
        queue = create(ticket->session, rule->path);
    if (!queue) {
        fault_no_memory(fault);
        return NULL;
    }
    if (queue->permits != rule->permits)
        queue->terms = TERMS_UNCHECKED;
    instant last_node = queue_habit(queue)->last_node;
    queue->revisited = last_node > 0 && ticket->session->now - last_node < LINGER;
    timer_set(&ticket->session->agenda, &queue->linger, NEVER);
    queue->permits = rule->permits;
    queue->unnumbered = unnumbered;
    return queue;
}

void queue_wake(struct queue *queue)
{
    task_wake(&queue->session->agenda, &queue->task);
}

/* A create that has to be sent again goes ahead of those of later calls. */
static void insert_unsent(struct queue *queue, struct ticket *ticket)
{
    struct ticket **lane = &queue->lanes[LANE_UNSENT];
    struct ticket *before = *lane ? (*lane)->prev : NULL;
    while (before && before->claim->number > ticket->claim->number)
        before = before == *lane ? NULL : before->prev;
    DL_APPEND_ELEM(*lane, before, ticket);
}

void queue_move(struct ticket *ticket, enum lane lane)
{
    struct queue *queue = ticket->queue;
    size_t writer = ticket->access == ACCESS_EXCLUSIVE;
    if (queue->unjudged == ticket)
        queue->unjudged = ticket->next;
    if (queue->lanes[LANE_WAITING] == ticket)
        forecast_end(queue, lane == LANE_ADMITTED);
    if (ticket->lane != LANE_NONE) {
        DL_DELETE(queue->lanes[ticket->lane], ticket);
        queue->sizes[ticket->lane]--;
        queue->writers[ticket->lane] -= writer;
    }
    if (lane == LANE_UNSENT)
        insert_unsent(queue, ticket);
    else if (lane != LANE_NONE)
        DL_APPEND(queue->lanes[lane], ticket);
    if (lane != LANE_NONE) {
        queue->sizes[lane]++;
        queue->writers[lane] += writer;
    }
    if (lane == LANE_WAITING && !queue->unjudged)
        queue->unjudged = ticket;
    ticket->lane = lane;
    ticket->since = queue->session->now;
    queue_wake(queue);
}

void queue_set_access(struct ticket *ticket, enum access access)
{
    size_t *writers = &ticket->queue->writers[ticket->lane];
    *writers -= ticket->access == ACCESS_EXCLUSIVE;
    *writers += access == ACCESS_EXCLUSIVE;
    ticket->access = access;
}

void queue_count_live(struct queue *queue, int change)
{
    queue->live += (size_t)change;
    if (change < 0 && queue->live == 0 && (queue->view.count > 0 || queue->unnumbered))
        queue_forget(queue);
}

void queue_fail_lane(struct queue *queue, enum lane lane, const struct fault *fault)
{
    while (queue->lanes[lane])
        ticket_fail(queue->lanes[lane], fault);
}

bool queue_is_ready(const struct queue *queue)
{
    return queue->session->connected && queue->recovery == RECOVERY_NONE;
}

bool queue_next_is_local(const struct ticket *ticket)
{
    const struct ticket *next = ticket->next;
    return next && next->node == NODE_PRESENT && next->name.sequence == ticket->name.sequence + 1;
}

size_t queue_length(const struct queue *queue)
{
    return queue->view.count - queue->view.front + queue->live;
}

struct habit *queue_habit(struct queue *queue)
{
    return habit_of(&queue->session->habits, queue->hh.hashv);
}

static bool is_watched(const struct ticket *ticket)
{
    return ticket && watcher_is_armed(&ticket->watcher);
}

/* Someone may have deleted our earlier nodes by force, and the parent with them. But we would have
 * heard of a watched node's going before this reply; and it takes more transactions to make a
 * parent anew and count up to this number than a quiet stretch of the log has room for. */
static bool has_same_parent(const struct queue *queue, const struct ticket *ticket)
{
    return ticket->token - queue->parent_seen < (int64_t)ticket->name.sequence + 3 ||
           is_watched(queue->lanes[LANE_ADMITTED]) || is_watched(queue->lanes[LANE_WAITING]);
}

/* The number right after the last one covered shows, without a listing, that nobody came between.
 * One that is covered already shows that the parent was made anew. */
void queue_placed(const struct ticket *ticket)
{
    struct queue *queue = ticket->queue;
    int32_t sequence = ticket->name.sequence;
    queue_habit(queue)->last_node = queue->session->now;
    queue->parent_refusal.status = STATUS_OK;
    queue->session->last_token = ticket->token;
    if (queue->unnumbered) {
        queue->view.covered = SEQUENCE_NONE;
        return;
    }
    if (sequence <= queue->view.covered)
        queue_forget(queue);
    bool adjacent =
        sequence == queue->view.covered + 1 && (sequence == 0 || has_same_parent(queue, ticket));
    if (adjacent)
        queue->view.covered = sequence;
    queue->streak = adjacent && sequence > 0 ? queue->streak + 1 : 0;
    queue->parent_seen = ticket->token;
}

void queue_deleted(struct queue *queue)
{
    queue->parent_seen = queue->session->last_token;
}

bool queue_is_ours_alone(const struct queue *queue)
{
    return queue->streak >= CONVINCING_STREAK && queue->view.count == 0;
}

void queue_hand_over(struct queue *queue)
{
    queue->handover = queue->session->step;
    queue_wake(queue);
}

void queue_forget(struct queue *queue)
{
    vigil_end(queue);
    forecast_end(queue, false);
    view_clear(&queue->view);
    queue->epoch++;
    queue->edition++;
    queue->listed = 0;
    queue->streak = 0;
    queue_wake(queue);
}

struct request *queue_send(struct queue *queue, const struct message *message, reply_fn *on_reply)
{
    queue->requests++;
    return wire_send(queue->session, message, on_reply, queue);
}

struct queue *queue_answered(const struct request *request)
{
    struct queue *queue = request->owner;
    queue->requests--;
    queue_wake(queue);
    return queue;
}

static void on_stray_deleted(const struct request *request, const struct reply *reply)
{
    (void)reply;
    queue_answered(request)->strays--;
}

void queue_delete_stray(struct queue *queue, const char *name)
{
    struct message message = {.operation = OP_DELETE,
                              .path = wire_path(queue->session, queue->path, name),
                              .version = ANY_VERSION};
    queue->strays++;
    queue_send(queue, &message, on_stray_deleted);
}

void queue_disconnected(struct queue *queue)
{
    for (enum lane lane = 0; lane < LANE_NONE; lane++) {
        struct ticket *ticket;
        DL_FOREACH (queue->lanes[lane], ticket)
            ticket_disconnected(ticket);
    }
    if (queue->live > 0 || queue->strays > 0 || queue->recovery != RECOVERY_NONE)
        queue->recovery = RECOVERY_DUE;
    if (queue->terms == TERMS_ASKING)
        queue->terms = TERMS_UNCHECKED;
    queue->requests = 0;
    queue->surveys = 0;
    queue->strays = 0;
    queue->parents = 0;
    queue->parent_refusal.status = STATUS_OK;
    renewal_end(queue);
    queue_forget(queue);
}

void queue_expired(struct queue *queue)
{
    for (enum lane lane = LANE_WAITING; lane < LANE_NONE; lane++) {
        while (queue->lanes[lane])
            ticket_expired(queue->lanes[lane]);
    }
    queue->recovery = RECOVERY_NONE;
    queue_wake(queue);
}
