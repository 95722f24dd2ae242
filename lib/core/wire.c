#include "core/wire.h"

#include "core/session.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

void wire_break(struct session *session)
{
    session->wire.broken = session->connected;
}

static bool transmit(struct session *session, const struct message *message)
{
    if (session->connected && !session->wire.broken && session->ports->send(session, message))
        return true;
    wire_break(session);
    return false;
}

void wire_tell(struct session *session, const struct message *message)
{
    transmit(session, message);
}

struct request *wire_send(struct session *session, const struct message *message,
                          reply_fn *on_reply, void *owner)
{
    struct request *request = malloc(sizeof *request);
    if (!request)
        wire_break(session);
    if (!request || !transmit(session, message)) {
        free(request);
        return NULL;
    }
    *request = (struct request){.on_reply = on_reply,
                                .owner = owner,
                                .operation = message->operation,
                                .stamp = lease_stamp(&session->lease, session->now)};
    DL_APPEND(session->wire.requests, request);
    return request;
}

void wire_send_barrier(struct session *session, const char *parent)
{
    struct message barrier = {.operation = OP_DELETE,
                              .path = wire_path(session, parent, "barrier"),
                              .version = IMPOSSIBLE_VERSION};
    wire_send(session, &barrier, NULL, NULL);
}

const char *wire_path(struct session *session, const char *parent, const char *name)
{
    struct wire *wire = &session->wire;
    size_t size = strlen(parent) + strlen(name) + sizeof "/";
    if (size > wire->path_room) {
        char *larger = realloc(wire->path, size);
        if (!larger) {
            wire_break(session);
            return "";
        }
        wire->path = larger;
        wire->path_room = size;
    }
    stpcpy(stpcpy(stpcpy(wire->path, parent), "/"), name);
    return wire->path;
}

/* A server that checks ACLs eagerly refuses some writes by itself, also with "no node". Only these
 * two outcomes always come from the quorum. */
static enum reach reach_of(enum operation operation, enum status status)
{
    bool write = operation == OP_CREATE || operation == OP_DELETE || operation == OP_SET;
    if (write && (status == STATUS_OK || status == STATUS_BAD_VERSION))
        return REACHED_QUORUM;
    return operation == OP_SYNC && status == STATUS_OK ? REACHED_LEADER : REACHED_SERVER;
}

static duration usual_patience(const struct session *session)
{
    return session->lease.timeout / 8;
}

static void note_latency(struct session *session, duration latency, enum reach reach)
{
    struct wire *wire = &session->wire;
    wire->heard = session->now;
    wire->round_trip =
        wire->round_trip > 0 ? earlier(latency, wire->round_trip + wire->round_trip / 16) : latency;
    if (reach == REACHED_QUORUM && latency < usual_patience(session))
        wire->stalls = 0;
}

void wire_receive(struct session *session, const struct reply *reply)
{
    struct request *request = session->wire.requests;
    DL_DELETE(session->wire.requests, request);

    enum reach reach = reach_of(request->operation, reply->status);
    note_latency(session, session->now - request->stamp.sent, reach);
    lease_answered(&session->lease, &request->stamp, reach, session->now);
    heartbeat_note(session, request->stamp.sent, reach);
    if (request->on_reply)
        request->on_reply(request, reply);
    free(request);
}

/* If one server after another seems silent, they may all be slow, and each new connection adds to
 * their work. So wait up to four times as long: at once, unless a hold needs all three tried. */
instant wire_patience_ends(const struct session *session)
{
    const struct wire *wire = &session->wire;
    if (!wire->requests)
        return NEVER;
    unsigned setbacks = session->holds > 0 ? wire->stalls / 3 : wire->stalls;
    duration patience = usual_patience(session) * earlier(1 + setbacks, 4);
    return later(wire->heard, wire->requests->stamp.sent) + patience;
}

void wire_disconnected(struct wire *wire)
{
    struct request *request;
    struct request *next;
    DL_FOREACH_SAFE (wire->requests, request, next)
        free(request);
    free(wire->path);
    *wire = (struct wire){.round_trip = wire->round_trip, .stalls = wire->stalls};
}
