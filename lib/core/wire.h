/* The requests in flight on the current connection. ZooKeeper answers them in order.
 *
 * A request that cannot be sent, for want of memory too, is treated as sent and lost: the
 * connection is dropped at the end of the step, and the one way of recovery covers both. */
#ifndef CORE_WIRE_H
#define CORE_WIRE_H

#include "core/lease.h"
#include "core/message.h"

struct session;
struct request;

typedef void reply_fn(const struct request *request, const struct reply *reply);

struct request {
    reply_fn *on_reply; /* not called if the connection ends first */
    void *owner;
    union { /* for the handler */
        void *pointer;
        struct {
            uint32_t epoch, index;
        };
    } note;

    enum operation operation;
    struct stamp stamp;
    struct request *prev, *next;
};

struct wire {
    struct request *requests;
    bool broken;
    instant heard;       /* the latest reply */
    duration round_trip; /* about the fastest of late */
    unsigned stalls;     /* connections left for their silence since a write was prompt */
    char *path;
    size_t path_room;
};

/* Returns NULL if the request is lost. */
struct request *wire_send(struct session *session, const struct message *message,
                          reply_fn *on_reply, void *owner);

/* Sends a write below `parent` that does nothing. Later requests wait for the quorum's answer. */
void wire_send_barrier(struct session *session, const char *parent);

/* Sends a message that gets no reply. */
void wire_tell(struct session *session, const struct message *message);

/* Drops the connection at the end of the step. */
void wire_break(struct session *session);

/* Returns "parent/name", valid until the next call. */
const char *wire_path(struct session *session, const char *parent, const char *name);

/* Takes the reply to the oldest request. */
void wire_receive(struct session *session, const struct reply *reply);

/* When the server will have been silent for too long. */
instant wire_patience_ends(const struct session *session);

void wire_disconnected(struct wire *wire);

#endif
