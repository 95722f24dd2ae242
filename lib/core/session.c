#include "core/session.h"

#include "core/claim.h"
#include "core/errand.h"
#include "core/lookout.h"
#include "core/queue.h"

#include <utlist.h>

static void each_queue(struct session *session, void (*visit)(struct queue *queue))
{
    for (struct queue *queue = session->queues; queue; queue = queue->hh.next)
        visit(queue);
}

static void set_state(struct session *session, zkl_session_state state)
{
    if (session->state == state)
        return;
    session->state = state;
    session->ports->tell_state(session, state);
    struct claim *claim;
    DL_FOREACH (session->claims, claim)
        claim_set_suspect(claim, state == ZKL_SESSION_SUSPECT);
}

static void lose_holds(struct session *session, const char *because)
{
    struct claim *claim;
    DL_FOREACH (session->claims, claim)
        claim_lose(claim, because);
    set_state(session, ZKL_SESSION_LOST);
}

void session_init(struct session *session, const struct session_ports *ports,
                  struct session_settings settings)
{
    session->ports = ports;
    session->settings = settings;
    session->state = ZKL_SESSION_LOST;
}

static instant loss_is_due(const struct session *session)
{
    if (session->holds > 0)
        return session->lease.until;
    return session->state == ZKL_SESSION_SUSPECT ? session->lost_at : NEVER;
}

/* The loss comes before whatever the step brings, so that no late reply can revive a hold. */
void session_begin(struct session *session, instant now)
{
    session->now = now;
    session->step++;
    if (now >= loss_is_due(session))
        lose_holds(session, "the ensemble has not confirmed the session in time");
    agenda_fire_timers(&session->agenda, now);
}

void session_end(struct session *session)
{
    agenda_run_tasks(&session->agenda);
    if (session->now >= heartbeat_due(session))
        heartbeat_send(session);

    bool silent = session->now >= wire_patience_ends(session);
    if (silent || session->wire.broken) {
        session->wire.stalls += silent;
        session->ports->hang_up(session, silent);
        session_disconnected(session);
        agenda_run_tasks(&session->agenda);
    }
}

instant session_deadline(struct session *session)
{
    return earlier(earlier(agenda_deadline(&session->agenda), loss_is_due(session)),
                   earlier(heartbeat_due(session), wire_patience_ends(session)));
}

/* This server may know less than the last one. A sync mends that, unless the server goes by a
 * leader that has been deposed: then our own nodes might seem gone, or an election's past winner
 * back. Reads wait behind a write, which such a leader cannot answer. */
static void catch_up(struct session *session)
{
    wire_send(session, &(struct message){.operation = OP_SYNC, .path = "/"}, NULL, NULL);
    if (session->heartbeat.nodes)
        heartbeat_send(session);
    else if (session->lookouts)
        wire_send_barrier(session, session->lookouts->path);
}

void session_connected(struct session *session, uint64_t id, instant began, duration timeout)
{
    bool resumed = id == session->id;

    /* A new leader goes by the timeout that the session was made with. */
    lease_connected(&session->lease, began,
                    resumed ? earlier(timeout, session->lease.timeout) : timeout);
    heartbeat_connected(session, began);
    session->id = id;
    session->connected = true;
    session->refusal.code = ZKL_OK;

    /* A new session's handshake is a write, and has caught the server up. */
    if (resumed)
        catch_up(session);
    else
        session_confirmed(session);
    each_queue(session, queue_wake);
    errands_connected(session);
    lookouts_connected(session);
}

void session_confirmed(struct session *session)
{
    set_state(session, ZKL_SESSION_CONNECTED);
}

static void drop_connection(struct session *session)
{
    session->connected = false;
    watches_disconnected(&session->watches);
    wire_disconnected(&session->wire);
    each_queue(session, queue_disconnected);
    errands_disconnected(session);
    lookouts_disconnected(session);
}

void session_disconnected(struct session *session)
{
    if (!session->connected)
        return;
    drop_connection(session);
    if (session->state == ZKL_SESSION_CONNECTED) {
        session->lost_at =
            later(session->lease.until, lease_prospect(&session->lease, session->now));
        set_state(session, ZKL_SESSION_SUSPECT);
    }
}

void session_expired(struct session *session)
{
    lose_holds(session, "the session has expired");
    session_wake_claims(session); /* so that they queue again in their order */
    drop_connection(session);
    each_queue(session, queue_expired);
    session->id = 0;
    session->lease.until = 0;
}

void session_refused(struct session *session, const struct fault *fault)
{
    session->refusal = *fault;
    struct claim *claim;
    DL_FOREACH (session->claims, claim)
        claim_refused(claim, fault);
    errands_refused(session);
    if (session->holds == 0)
        session_expired(session);
}

void session_reply(struct session *session, const struct reply *reply)
{
    wire_receive(session, reply);
}

void session_event(struct session *session, enum change change, const char *path)
{
    watches_fire(&session->watches, change, path);
}

void session_wake_claims(struct session *session)
{
    struct claim *claim;
    DL_FOREACH (session->claims, claim)
        claim_wake(claim);
}

void session_close(struct session *session)
{
    struct claim *claim;
    DL_FOREACH (session->claims, claim)
        claim_close(claim);
    fault_closed(&session->refusal);
    session->state = ZKL_SESSION_LOST;
    session_expired(session);
    errands_refused(session);
}
