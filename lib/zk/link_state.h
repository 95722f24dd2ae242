/* What the two halves of a link share: link.c has its life, and exchange.c its requests. */
#ifndef ZK_LINK_STATE_H
#define ZK_LINK_STATE_H

#include "zk/transport.h"

#include <pthread.h>
#include <stdatomic.h>

struct link {
    zhandle_t *handle;
    struct transport transport;
    struct link_plan plan;
    const struct link_calls *calls;
    void *context;
    pthread_mutex_t mutex; /* guards `peer`, and keeps the first event until the link is whole */
    struct address peer;
    atomic_uint in_flight;
    atomic_int heard_state;         /* of the latest session event */
    bool connected, ended, closing; /* touched only by the link's thread */

    struct ACL acl_entries[MAX_ACL_ENTRIES];
    struct ACL_vector acl;
};

/* The one watcher of a handle. Defect: events still come after a watch is removed, so no watch may
 * have a context of its own. */
void link_on_event(zhandle_t *handle, int type, int state, const char *path, void *context);

/* Ends the link if `code` says that the connection is of no more use. Returns whether it lives. */
bool link_survives(struct link *link, int code);

#endif
