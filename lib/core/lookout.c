#include "core/lookout.h"

#include "core/name.h"
#include "core/session.h"

#include <utlist.h>

static void wake(struct lookout *lookout)
{
    task_wake(&lookout->session->agenda, &lookout->task);
}

static void forget_read(struct lookout *lookout)
{
    if (lookout->read)
        lookout->read->on_reply = NULL;
    lookout->read = NULL;
}

static void report(struct lookout *lookout, struct bytes data, int64_t token)
{
    if (token == lookout->token)
        return;
    if (lookout->report(lookout, data, token))
        lookout->token = token;
    else
        wire_break(lookout->session);
}

/* If the node has gone meanwhile, the watch on the children says so. */
static void on_first_node(const struct request *request, const struct reply *reply)
{
    struct lookout *lookout = request->owner;
    lookout->read = NULL;
    if (reply->status == STATUS_OK)
        report(lookout, reply->data, reply->stat.czxid);
}

static const char *first_of(const struct reply *listing)
{
    const char *first = NULL;
    int32_t lowest = SEQUENCE_SPENT;
    for (size_t i = 0; i < listing->child_count; i++) {
        struct node_name name;
        if (name_parse(listing->children[i], &name) && name.sequence < lowest) {
            lowest = name.sequence;
            first = listing->children[i];
        }
    }
    return first;
}

static void take_listing(struct lookout *lookout, const struct reply *listing)
{
    struct session *session = lookout->session;
    const char *first = first_of(listing);
    forget_read(lookout);
    if (!first) {
        report(lookout, (struct bytes){NULL, 0}, 0);
        return;
    }
    struct message message = {.operation = OP_GET,
                              .path = wire_path(session, lookout->path, first)};
    lookout->read = wire_send(session, &message, on_first_node, lookout);
}

static void on_watched(struct watcher *watcher, const struct message *read,
                       const struct reply *reply)
{
    struct lookout *lookout = CONTAINER_OF(watcher, struct lookout, watcher);
    struct session *session = lookout->session;
    lookout->parent_missing = reply->status == STATUS_NO_NODE;
    if (reply->status != STATUS_OK && reply->status != STATUS_NO_NODE) {
        /* No watch tells of a change of permissions. */
        timer_set(&session->agenda, &lookout->retry, session->now + SECOND);
        return;
    }
    if (read->operation == OP_LIST)
        take_listing(lookout, reply);
    wake(lookout);
}

static void on_changed(struct watcher *watcher, enum change change, const char *path)
{
    (void)change;
    (void)path;
    struct lookout *lookout = CONTAINER_OF(watcher, struct lookout, watcher);
    lookout->parent_missing = false;
    wake(lookout);
}

static void on_retry(struct timer *timer)
{
    wake(CONTAINER_OF(timer, struct lookout, retry));
}

static void advance(struct task *task)
{
    struct lookout *lookout = CONTAINER_OF(task, struct lookout, task);
    if (lookout->session->connected)
        watcher_start(lookout->session, &lookout->watcher,
                      lookout->parent_missing ? OP_EXISTS : OP_LIST, lookout->path);
}

void lookout_start(struct session *session, struct lookout *lookout)
{
    static const struct watcher_calls calls = {on_watched, on_changed};
    lookout->session = session;
    lookout->task.run = advance;
    lookout->retry.fire = on_retry;
    lookout->watcher.calls = &calls;
    lookout->token = -1;
    DL_APPEND(session->lookouts, lookout);

    /* A listing that is only to be shown follows a sync, or it might show a past leader. */
    if (session->connected)
        wire_send(session, &(struct message){.operation = OP_SYNC, .path = "/"}, NULL, NULL);
    wake(lookout);
}

void lookout_stop(struct lookout *lookout)
{
    struct session *session = lookout->session;
    forget_read(lookout);
    watcher_stop(&lookout->watcher);
    task_cancel(&session->agenda, &lookout->task);
    timer_set(&session->agenda, &lookout->retry, NEVER);
    DL_DELETE(session->lookouts, lookout);
}

void lookouts_connected(struct session *session)
{
    struct lookout *lookout;
    DL_FOREACH (session->lookouts, lookout)
        wake(lookout);
}

void lookouts_disconnected(struct session *session)
{
    struct lookout *lookout;
    DL_FOREACH (session->lookouts, lookout) {
        lookout->read = NULL;
        lookout->parent_missing = false;
    }
}
