/* The protocol as a state machine, with no thread, clock or I/O of its own.
 *
 * It moves in steps. Each is session_begin() with the time, then any calls on the session or its
 * claims, then session_end(). Requests and notices come out through the ports during the step, and
 * the owner makes an empty step at session_deadline(). */
#ifndef CORE_SESSION_H
#define CORE_SESSION_H

#include "core/agenda.h"
#include "core/fault.h"
#include "core/habit.h"
#include "core/heartbeat.h"
#include "core/watch.h"

struct claim;

enum notice {
    NOTICE_QUEUED,
    NOTICE_GRANTED,
    NOTICE_FAILED, /* the claim's `fault` says why, as it does for a loss */
    NOTICE_SUSPECT,
    NOTICE_RESTORED,
    NOTICE_REVOKED,
    NOTICE_LOST,
    NOTICE_RELEASED, /* with the claim's `release_result` */
    NOTICE_FINISHED  /* the core is done with the claim's memory */
};

/* None of them may call back into the core. */
struct session_ports {
    bool (*send)(struct session *session, const struct message *message);

    /* Leave the connection, deliver nothing more from it, and resume the session on another. */
    void (*hang_up)(struct session *session, bool silent);

    void (*tell_claim)(struct claim *claim, enum notice notice);
    void (*tell_state)(struct session *session, zkl_session_state state);
};

struct session_settings {
    duration connect_timeout;
    size_t chroot_length;
};

struct session {
    const struct session_ports *ports;
    struct session_settings settings;
    instant now;
    uint64_t step;
    struct agenda agenda;

    uint64_t id; /* 0 while there is no session */
    uint32_t serial;
    int64_t last_token; /* of the newest node */
    bool connected;
    zkl_session_state state;
    instant lost_at;      /* while suspect: when even the best hope of a lease ends */
    struct fault refusal; /* why no work is taken, if so */

    struct lease lease;
    struct heartbeat heartbeat;
    struct wire wire;
    struct watches watches;

    struct claim *claims;
    uint64_t claims_started;
    size_t waiters, holds;
    size_t reserved; /* bytes of node paths */
    struct queue *queues;
    struct errand *errands;
    struct lookout *lookouts;
    struct habits habits;
};

/* `session` is zeroed. It owns memory until session_close(). */
void session_init(struct session *session, const struct session_ports *ports,
                  struct session_settings settings);

void session_begin(struct session *session, instant now);
void session_end(struct session *session);
instant session_deadline(struct session *session);

/* `began` is no later than the sending of the handshake. */
void session_connected(struct session *session, uint64_t id, instant began, duration timeout);
void session_disconnected(struct session *session);
void session_expired(struct session *session);

/* The servers will not have us. Work fails with `fault` until a connection succeeds. Once no hold
 * is certain, the session is given up and its id cleared: every attempt to resume it would keep
 * alive nodes that we cannot delete. */
void session_refused(struct session *session, const struct fault *fault);

void session_reply(struct session *session, const struct reply *reply);
void session_event(struct session *session, enum change change, const char *path);

/* Finishes every claim in this step, and sends nothing: ending the session deletes the nodes. */
void session_close(struct session *session);

/* For the heartbeat: the ensemble, and not just one server, answers on this connection. */
void session_confirmed(struct session *session);
void session_wake_claims(struct session *session);

#endif
