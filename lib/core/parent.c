#include "core/parent.h"

#include "core/path.h"
#include "core/payload.h"
#include "core/terms.h"

/* Levels are made from the top, all at once. An existing one may well refuse us, so a refusal
 * counts only if every level below it then finds no parent. */
static void on_level(const struct request *request, const struct reply *reply)
{
    struct queue *queue = queue_answered(request);
    queue->parents--;
    if (reply->status == STATUS_OK || reply->status == STATUS_EXISTS)
        queue->parent_refusal.status = STATUS_OK;
    else if (reply->status != STATUS_NO_NODE)
        queue->parent_refusal = (struct reply){.status = reply->status, .code = reply->code};
}

static void on_guess(const struct request *request, const struct reply *reply)
{
    const struct queue *queue = request->owner;
    habits_note_parent(&queue->session->habits, reply->status == STATUS_OK);
    on_level(request, reply);
}

/* Containers let one-off keys clean themselves up. But other programs count on a chroot, and a
 * kazoo lock fails for good once its parent has gone. */
static void make_level(struct queue *queue, const struct rule *rule, size_t length,
                       reply_fn *on_reply)
{
    char path[PATH_SIZE + sizeof KAZOO_GATE];
    char limit[LIMIT_SIZE];
    memcpy(path, queue->path, length);
    path[length] = '\0';
    bool lasting =
        length <= queue->session->settings.chroot_length || rule->dialect == DIALECT_KAZOO;
    bool holds_limit = queue->unnumbered && queue->path[length] == '\0';
    struct message message = {.operation = OP_CREATE,
                              .path = path,
                              .data = holds_limit ? terms_limit_text(rule->permits, limit)
                                                  : text_of(PAYLOAD_PARENT),
                              .kind = lasting ? KIND_PERSISTENT : KIND_CONTAINER};
    queue->parents++;
    queue_send(queue, &message, on_reply);
}

bool parent_prepare(struct queue *queue, const struct rule *rule)
{
    struct session *session = queue->session;
    size_t whole = strlen(queue->path);
    if (queue->parent_missing) {
        queue->parent_missing = false;
        for (size_t length = 1; length <= whole; length++) {
            if (length == whole || queue->path[length] == '/')
                make_level(queue, rule, length, on_level);
        }
        return false;
    }
    if (queue->live > 0 || queue->view.covered != SEQUENCE_NONE)
        return false;
    enum parent_guess guess = habits_guess_parent(&session->habits, queue->hh.hashv, session->now);
    if (guess != PARENT_EXISTS)
        make_level(queue, rule, whole, on_guess);
    return guess == PARENT_IS_MISSING && !queue->unnumbered;
}

void parent_was_missing(struct queue *queue, struct fault *fault)
{
    if (queue->parents > 0)
        return;
    if (queue->parent_refusal.status != STATUS_OK) {
        fault_from_reply(fault, &queue->parent_refusal, "create", queue->path);
        return;
    }
    queue->parent_missing = true;
    habits_note_parent(&queue->session->habits, true);
}
