/* The thread that keeps a client connected: it tries the servers in turn, and does the opening and
 * closing that may block. The client's mutex guards all of this. */
#ifndef RUNTIME_CONNECTOR_H
#define RUNTIME_CONNECTOR_H

#include "runtime/resolver.h"
#include "runtime/system.h"

enum link_state { LINK_DOWN, LINK_DIALING, LINK_UP };

struct connector {
    pthread_t thread;
    bool started;
    struct resolver *resolver;

    enum link_state state;
    struct link *link; /* while it is up */
    struct link_plan plan;
    instant dialed;
    uint64_t connections;

    struct fault trouble;      /* why the latest link ended */
    struct fault refusal;      /* in this round of the servers, if any */
    unsigned failures;         /* attempts since the last link that was of use */
    unsigned timeouts;         /* among those */
    uint64_t informed_choices; /* of a server, made since every name has had an answer */

    instant stop_at; /* NEVER until the client is closed */
};

bool connector_start(zkl_client *client, const struct ensemble *ensemble);

/* Within a step: leaves the current link. */
void connector_hang_up(zkl_client *client, bool silent);

/* Ends the session and joins the thread. If the session has nodes and no connection, it tries the
 * servers once more, briefly, so that the nodes need not wait for its expiry. */
void connector_stop(zkl_client *client, bool has_nodes);

#endif
