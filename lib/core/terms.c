#include "core/terms.h"

#include "core/payload.h"

#include <stdio.h>

struct bytes terms_limit_text(unsigned permits, char out[LIMIT_SIZE])
{
    (void)snprintf(out, LIMIT_SIZE, "%u", (uint16_t)permits);
    return text_of(out);
}

/* A plain lock has no permits in its terms, and admits one. */
void terms_limits_differ(struct fault *fault, const struct rule *rule, unsigned theirs)
{
    if (theirs == 0 || rule->permits == 0)
        fault_set(fault, ZKL_EPERMITS, PATH_FORMAT " is in use both as a lock and as a semaphore",
                  rule->lock);
    else
        fault_set(fault, ZKL_EPERMITS, PATH_FORMAT " is in use with %u permits, not %u", rule->lock,
                  theirs, rule->permits);
}

static void peer_is_blind(struct fault *fault, const struct rule *rule, enum dialect theirs)
{
    fault_set(fault, ZKL_EDIALECT,
              "a peer on " PATH_FORMAT " cannot see this lock; set the dialect %s", rule->lock,
              dialect_name(theirs));
}

/* A blind peer counts wherever it stands, since it will not wait for us. Of two limits, the one
 * that came first is right. */
bool terms_conflict(const struct ticket *ticket, struct fault *fault)
{
    const struct view *view = &ticket->queue->view;
    const struct rule *rule = ticket->rule;
    unsigned blind = view->dialects & ~(1U << rule->dialect);
    unsigned limit =
        rule->permits ? view_other_limit(view, ticket_place(ticket), rule->permits) : 0;
    bool mixed = ticket->access == ACCESS_PERMIT && view->has_locks;
    if (mixed)
        terms_limits_differ(fault, rule, 0);
    else if (blind)
        peer_is_blind(fault, rule, (enum dialect)__builtin_ctz(blind));
    else if (limit)
        terms_limits_differ(fault, rule, limit);
    return mixed || blind || limit;
}

static void conclude(struct queue *queue, const struct fault *fault)
{
    queue->terms = fault->code == ZKL_OK ? TERMS_AGREED : TERMS_UNCHECKED;
    if (fault->code != ZKL_OK)
        queue_fail_lane(queue, LANE_WAITING, fault);
}

static void state_limit(struct queue *queue, int32_t version)
{
    char limit[LIMIT_SIZE];
    struct message message = {.operation = OP_SET,
                              .path = queue->path,
                              .data = terms_limit_text(queue->permits, limit),
                              .version = version};
    wire_send(queue->session, &message, NULL, NULL);
}

/* kazoo keeps the limit as the data of the leases' parent. */
static void on_kazoo_parent(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    const struct ticket *first = queue->lanes[LANE_WAITING];
    struct fault fault = {.code = ZKL_OK};
    int64_t limit = text_to_number(text_trim(reply->data));
    if (first && limit >= 0 && limit != queue->permits)
        terms_limits_differ(&fault, first->rule, (unsigned)limit);
    if (queue->unnumbered && reply->status == STATUS_OK &&
        (reply->data.size == 0 || text_equals(reply->data, PAYLOAD_PARENT)))
        state_limit(queue, reply->stat.version);
    conclude(queue, &fault);
}

/* Curator's layout lies a level down, where nodes in the semaphore's own path would not be seen. */
static void on_curator_parent(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    const struct ticket *first = queue->lanes[LANE_WAITING];
    struct fault fault = {.code = ZKL_OK};
    for (size_t i = 0; first && i < reply->child_count; i++) {
        struct node_name name;
        bool contender = name_parse(reply->children[i], &name);
        if (contender && name.dialect != DIALECT_UNKNOWN)
            terms_limits_differ(&fault, first->rule, 0);
        else if (name.dialect == DIALECT_KAZOO)
            peer_is_blind(&fault, first->rule, DIALECT_KAZOO);
    }
    conclude(queue, &fault);
}

/* Empty parents linger, and a lock may be called "leases": only a lease shows a semaphore. */
static void on_leases(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    const struct ticket *first = queue->lanes[LANE_WAITING];
    struct fault fault = {.code = ZKL_OK};
    for (size_t i = 0; first && i < reply->child_count; i++) {
        struct node_name name;
        if (name_parse(reply->children[i], &name) && name.access == ACCESS_PERMIT)
            terms_limits_differ(&fault, first->rule, 0);
    }
    conclude(queue, &fault);
}

static bool ask(struct queue *queue, enum operation operation, const char *path, reply_fn *on_reply)
{
    if (queue->terms == TERMS_UNCHECKED) {
        queue->terms = TERMS_ASKING;
        queue_send(queue, &(struct message){.operation = operation, .path = path}, on_reply);
    }
    return queue->terms == TERMS_AGREED;
}

bool terms_are_checked(const struct ticket *ticket)
{
    struct queue *queue = ticket->queue;
    const struct rule *rule = ticket->rule;
    if (queue->unnumbered || (rule->permits == 0 && queue->view.has_kazoo_leases))
        return ask(queue, OP_GET, queue->path, on_kazoo_parent);
    if (rule->is_gate && rule->dialect == DIALECT_CURATOR)
        return ask(queue, OP_LIST, rule->lock, on_curator_parent);
    if (rule->permits == 0 && queue->view.has_leases)
        return ask(queue, OP_LIST, wire_path(queue->session, queue->path, &CURATOR_LEASES[1]),
                   on_leases);
    return true;
}
