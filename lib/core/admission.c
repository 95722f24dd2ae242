#include "core/admission.h"

#include "core/claim.h"
#include "core/parent.h"
#include "core/renewal.h"
#include "core/survey.h"
#include "core/terms.h"
#include "core/vigil.h"

/* The rule: whether `count` nodes ahead, `writers` of them exclusive, keep the ticket waiting. */
static bool must_wait(const struct ticket *ticket, size_t count, size_t writers)
{
    switch (ticket->access) {
    case ACCESS_SHARED:
        return writers > 0;
    case ACCESS_PERMIT:
        return count >= ticket->rule->permits;
    default:
        return count > 0;
    }
}

/* The view counts only the rivals that conflict with the ticket, so to a reader all are writers. */
static bool is_kept_out(const struct ticket *ticket, size_t rivals)
{
    const struct queue *queue = ticket->queue;
    return must_wait(ticket, queue->sizes[LANE_ADMITTED] + rivals,
                     queue->writers[LANE_ADMITTED] + rivals);
}

static bool is_fresh(const struct queue *queue)
{
    return queue->listed == queue->session->step;
}

/* Whoever is in a gate may be only passing through, so there a try waits a little. */
static bool gives_up_if_blocked(const struct ticket *ticket)
{
    return ticket->claim->trying && !ticket->rule->is_gate;
}

/* Joining ------------------------------------------------------------------------------------- */

/* Behind a waiter of our own there is time to list later, and often no need. */
static bool needs_listing_at_once(const struct ticket *ticket)
{
    const struct queue *queue = ticket->queue;
    size_t local = queue->sizes[LANE_ADMITTED] + queue->sizes[LANE_WAITING];
    if (must_wait(ticket, local, queue->writers[LANE_ADMITTED] + queue->writers[LANE_WAITING]))
        return false;
    return !queue_is_ours_alone(queue) &&
           (queue->surveys == 0 || local + queue->view.count < SHORT_QUEUE);
}

/* Once a create has found no parent, those behind it will not either. Nothing is sent until they
 * have come back, so that the calls keep their order. */
static bool awaits_failures(const struct queue *queue)
{
    const struct ticket *waiting = queue->lanes[LANE_WAITING];
    return queue->parent_missing && waiting && waiting->prev->node == NODE_CREATING;
}

static void send_creates(struct queue *queue)
{
    bool prepared = false;
    bool new_parent = false;
    bool list = false;
    for (struct ticket *ticket; (ticket = queue->lanes[LANE_UNSENT]);) {
        if (ticket->claim->state != CLAIM_WAITING) {
            ticket_leave(ticket);
        } else if (gives_up_if_blocked(ticket) && is_kept_out(ticket, 0)) {
            ticket_block(ticket);
        } else {
            new_parent = prepared ? new_parent : parent_prepare(queue, ticket->rule);
            prepared = true;
            list |= needs_listing_at_once(ticket);
            ticket_create(ticket);
        }
    }
    if (prepared)
        terms_are_checked(queue->lanes[LANE_WAITING]); /* so that the listing has the last word */

    /* The first child of a parent has the number 0, which says all that a listing would. */
    if (list && !new_parent)
        survey_list(queue);
}

/* Judging ------------------------------------------------------------------------------------- */

/* A waiter whose node was deleted must not succeed, so something has to vouch for the node. Only a
 * handover goes on trust: it is told within the settling time. */
static bool is_known_to_exist(const struct ticket *ticket)
{
    uint64_t step = ticket->session->step;
    return ticket->token != 0 && (ticket->seen == step || ticket->queue->handover == step ||
                                  watcher_is_armed(&ticket->watcher));
}

enum verdict {
    VERDICT_GONE, /* from the head of the lane: admitted or failed */
    VERDICT_OPEN,
    VERDICT_BLOCKED
};

static enum verdict judge(struct ticket *ticket)
{
    struct queue *queue = ticket->queue;
    if (!terms_are_checked(ticket) || ticket->node != NODE_PRESENT)
        return VERDICT_OPEN;

    struct fault fault;
    bool covered = ticket_place(ticket) <= queue->view.covered;
    bool objection = covered && terms_conflict(ticket, &fault);
    if (objection && is_fresh(queue)) {
        ticket_fail(ticket, &fault);
        return VERDICT_GONE;
    }
    if (!covered || objection) {
        survey_ensure(queue);
        return VERDICT_OPEN;
    }

    struct rival *nearest = NULL;
    size_t rivals = view_count_ahead(&queue->view, ticket_place(ticket), ticket->access, &nearest);
    if (rivals > 0 && is_kept_out(ticket, rivals)) {
        if (!gives_up_if_blocked(ticket))
            vigil_keep(ticket, nearest, rivals);
        return VERDICT_BLOCKED;
    }
    queue->outdated = false;
    if (is_kept_out(ticket, 0))
        return VERDICT_OPEN;
    if (!is_known_to_exist(ticket)) {
        vigil_vouch_for(ticket);
        return VERDICT_OPEN;
    }
    ticket_admit(ticket);
    return VERDICT_GONE;
}

/* Tells the waiters, once each, that they wait for somebody. A try gives up on that word, so it
 * gets it only from our own holders or a fresh listing: a watch may lag behind a release. */
static void announce(struct queue *queue, enum verdict verdict)
{
    const struct ticket *first = queue->lanes[LANE_WAITING];
    bool by_rivals = verdict == VERDICT_BLOCKED;
    bool certain = is_kept_out(first, 0) || (by_rivals && is_fresh(queue));
    if (!certain && !by_rivals)
        return;

    for (struct ticket *ticket; (ticket = queue->unjudged) && ticket->node == NODE_PRESENT;) {
        if (!certain && ticket->claim->trying)
            survey_ensure(queue);
        if (!certain && (ticket->claim->trying || !watcher_is_armed(&queue->watcher)))
            return;
        queue->unjudged = ticket->next;
        ticket_block(ticket);
    }
}

void admission_advance(struct queue *queue)
{
    if (queue->renewal != RENEWAL_NONE)
        renewal_advance(queue);
    else if (!awaits_failures(queue))
        send_creates(queue);

    enum verdict verdict = VERDICT_GONE;
    while (verdict == VERDICT_GONE && queue->lanes[LANE_WAITING])
        verdict = judge(queue->lanes[LANE_WAITING]);
    if (verdict != VERDICT_BLOCKED)
        vigil_end(queue);
    if (verdict != VERDICT_GONE)
        announce(queue, verdict);
}
