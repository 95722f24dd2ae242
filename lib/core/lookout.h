/* Follows who is first on a path, without a node of its own. */
#ifndef CORE_LOOKOUT_H
#define CORE_LOOKOUT_H

#include "core/agenda.h"
#include "core/watch.h"

struct lookout {
    const char *path;

    /* Gives the first node's data and token, or a token of 0 if there is none. Returns false if
     * that could not be taken, for want of memory. */
    bool (*report)(struct lookout *lookout, struct bytes data, int64_t token);

    struct session *session;
    struct task task;
    struct watcher watcher;
    struct request *read; /* of the first node */
    int64_t token;        /* as last reported; -1 before that */
    bool parent_missing;
    struct timer retry;
    struct lookout *prev, *next;
};

void lookout_start(struct session *session, struct lookout *lookout);
void lookout_stop(struct lookout *lookout);

void lookouts_connected(struct session *session);
void lookouts_disconnected(struct session *session);

#endif
