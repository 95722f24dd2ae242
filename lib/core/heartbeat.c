#include "core/heartbeat.h"

#include "core/session.h"
#include "core/ticket.h"

/* With a write every T/16, over half of T is always left: enough to notice a silent server and to
 * ride out T/3. An idle session only keeps the first two steps of the proof ready. */
#define WRITES_IN_T 16
#define SYNCS_IN_T 8

static bool is_ample(const struct session *session, instant until)
{
    return until - session->now >= session->lease.timeout / 4;
}

void heartbeat_connected(struct session *session, instant began)
{
    struct heartbeat *heartbeat = &session->heartbeat;
    *heartbeat = (struct heartbeat){.nodes = heartbeat->nodes, .last_sync = began};
}

void heartbeat_note(struct session *session, instant sent, enum reach reach)
{
    struct heartbeat *heartbeat = &session->heartbeat;
    if (reach == REACHED_SERVER)
        return;
    heartbeat->last_sync = sent;
    if (reach == REACHED_QUORUM)
        heartbeat->last_write = sent;
    if (reach == REACHED_QUORUM || !heartbeat->nodes)
        session_confirmed(session);
    if (reach == REACHED_QUORUM && heartbeat->wanted) {
        heartbeat->wanted = false;
        session_wake_claims(session);
    }
}

bool heartbeat_allows_grant(struct session *session)
{
    bool allowed =
        session->state == ZKL_SESSION_CONNECTED && is_ample(session, session->lease.until);
    if (!allowed)
        session->heartbeat.wanted = true;
    return allowed;
}

instant heartbeat_due(const struct session *session)
{
    const struct heartbeat *heartbeat = &session->heartbeat;
    if (!session->connected || heartbeat->in_flight)
        return NEVER;
    instant due = heartbeat->last_sync + session->lease.timeout / SYNCS_IN_T;
    if (heartbeat->nodes) {
        bool urgent = heartbeat->wanted || heartbeat->last_write == 0;
        due = urgent ? 0 : heartbeat->last_write + session->lease.timeout / WRITES_IN_T;
    }
    return later(due, heartbeat->not_before);
}

static void answered(struct session *session, bool refused)
{
    session->heartbeat.in_flight = false;
    session->heartbeat.not_before = refused ? session->now + session->lease.timeout / 64 : 0;
}

static void on_sync(const struct request *request, const struct reply *reply)
{
    answered(request->owner, reply->status != STATUS_OK);
}

/* The ticket is alive, since its own delete would be answered after this. */
static void on_write(const struct request *request, const struct reply *reply)
{
    struct ticket *ticket = request->owner;
    answered(ticket->session, reply->status == STATUS_REFUSED);
    if (reply->status == STATUS_NO_NODE && ticket->name.access == request->note.index)
        ticket_vanished(ticket);
    else if (reply->status == STATUS_NO_PERMISSION)
        ticket_undeletable(ticket, reply);
}

static void send_write(struct session *session)
{
    struct ticket *ticket = ticket_next_for_heartbeat(session);
    struct message message = {
        .operation = OP_DELETE, .path = ticket_path(ticket), .version = IMPOSSIBLE_VERSION};
    struct request *request = wire_send(session, &message, on_write, ticket);
    if (request)
        request->note.index = ticket->name.access; /* a downgrade may rename the node meanwhile */
}

void heartbeat_send(struct session *session)
{
    session->heartbeat.in_flight = true;
    if (!session->heartbeat.nodes)
        wire_send(session, &(struct message){.operation = OP_SYNC, .path = "/"}, on_sync, session);
    else if (is_ample(session, lease_prospect(&session->lease, session->now)))
        send_write(session);
    else
        wire_break(session); /* after a pause, a handshake is the quickest way to a new lease */
}
