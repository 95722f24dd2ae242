/* One node in one queue, from its create to its delete.
 *
 * A ticket that has had a node is finished only by the reply to its delete, or by the end of the
 * session. Replies come in order, so no other request outlives the ticket that it points to. */
#ifndef CORE_TICKET_H
#define CORE_TICKET_H

#include "core/agenda.h"
#include "core/fault.h"
#include "core/view.h"
#include "core/watch.h"

/* How to queue on one path. It does not change, and outlives the tickets that follow it. */
struct rule {
    const char *path;
    const char *lock; /* the path that the caller gave, for messages */
    struct bytes data;
    enum dialect dialect;
    uint16_t permits;   /* for a semaphore's gate and leases, else 0 */
    bool is_gate;       /* the mutex that a semaphore's waiters pass */
    bool may_downgrade; /* when it is taken exclusively */
    bool own_data;      /* lines of ours, to which we may add */
};

/* Where a ticket stands among this session's others on the path. */
enum lane {
    LANE_UNSENT,   /* it needs a node */
    LANE_WAITING,  /* in the order of the creates, which is that of the numbers */
    LANE_ADMITTED, /* nothing ahead conflicts with it */
    LANE_LEAVING,  /* it stands in nobody's way here, and its node is to go */
    LANE_NONE
};

enum node_state {
    NODE_NONE,
    NODE_CREATING,
    NODE_UNSURE, /* the connection ended before the create was answered */
    NODE_PRESENT,
    NODE_DELETING
};

struct ticket {
    struct claim *claim;
    struct session *session;
    const struct rule *rule;
    enum access access;  /* a downgrade changes this at once, and the name later */
    struct ticket *gate; /* for a lease */

    struct queue *queue;
    enum lane lane;
    struct ticket *prev, *next;

    enum node_state node;
    struct node_name name;
    int64_t token; /* 0 until it is known */
    struct ticket *prev_node, *next_node;

    uint64_t seen;   /* the latest step in which a reply showed the node */
    instant since;   /* when it entered its lane */
    bool blocked;    /* its claim knows that it waits for somebody */
    bool wants_heir; /* it is downgraded, and has yet to swap its write node for a read node */
    bool making_heir;
    bool serial_lent; /* a gate's, to a lease that may exist */
    bool contended;   /* it had company when it was admitted */
    bool wants_mark;
    bool wants_watch;
    bool expects_node; /* a delete that finds no node is news */
    struct watcher watcher;
    struct timer settling;
};

void ticket_init(struct ticket *ticket, struct claim *claim, const struct rule *rule,
                 enum access access);

/* For the claim. */
void ticket_join(struct ticket *ticket);
void ticket_leave(struct ticket *ticket);

/* For the queue. These move no other ticket, so it may call them as it walks a lane. */
void ticket_create(struct ticket *ticket);
void ticket_admit(struct ticket *ticket);
void ticket_block(struct ticket *ticket);
void ticket_fail(struct ticket *ticket, const struct fault *fault);

/* The server will not let the node be deleted, so it can neither prove a lease nor be released. */
void ticket_undeletable(struct ticket *ticket, const struct reply *reply);

void ticket_vanished(struct ticket *ticket);
void ticket_disconnected(struct ticket *ticket);
void ticket_expired(struct ticket *ticket);

/* Looks for the ticket's nodes in a fresh listing. */
void ticket_reconcile(struct ticket *ticket, struct view *listing);

/* Sends whatever the ticket's own state calls for. */
void ticket_advance(struct ticket *ticket);

/* Its place in the order of the view. */
int32_t ticket_place(const struct ticket *ticket);

/* Valid until the next call of wire_path(). */
const char *ticket_path(const struct ticket *ticket);

/* Takes the session's nodes in turn, so that one without permission cannot stop the lease. */
struct ticket *ticket_next_for_heartbeat(struct session *session);

#endif
