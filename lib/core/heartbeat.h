/* The requests that keep the lease going when nothing else does: one stream for each session,
 * however many nodes it has. */
#ifndef CORE_HEARTBEAT_H
#define CORE_HEARTBEAT_H

#include "core/lease.h"

struct session;
struct ticket;

struct heartbeat {
    struct ticket *nodes; /* the tickets whose node exists */
    instant last_write;   /* when the latest request that reached the quorum was sent */
    instant last_sync;    /* the same for the leader */
    instant not_before;
    bool in_flight;
    bool wanted; /* a grant waits for the lease */
};

/* A request sent at `sent` was answered. */
void heartbeat_note(struct session *session, instant sent, enum reach reach);

/* Whether enough of the lease is left for a grant. If not, waiting claims are woken later. */
bool heartbeat_allows_grant(struct session *session);

void heartbeat_connected(struct session *session, instant began);
instant heartbeat_due(const struct session *session);
void heartbeat_send(struct session *session);

#endif
