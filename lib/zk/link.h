/* One connection to one server.
 *
 * Left to itself, libzookeeper waits 2T/3 on a silent server, skips every other address of an even
 * list, stops pinging when DNS fails, and sends all watches in one packet on reconnecting. So each
 * connection has a handle of its own, which resumes the session and is given up at its first
 * trouble. Failover is then the caller's, and a reply always belongs to a known connection. */
#ifndef ZK_LINK_H
#define ZK_LINK_H

#include "core/instant.h"
#include "zk/address.h"
#include "zk/security.h"

struct session_key {
    uint64_t id; /* 0 asks for a new session */
    char password[16];
};

/* Its pointers outlive the link. */
struct link_plan {
    struct address address;
    const char *host; /* as typed */
    duration timeout;
    struct session_key session;
    const struct security *security;
};

enum link_end {
    LINK_BROKEN,  /* the outcome of unanswered requests is unknown */
    LINK_EXPIRED, /* the session is gone */
    LINK_REFUSED  /* the server will not have us, or we will not have it */
};

struct link;

/* They run on the link's own thread, in wire order; none runs after on_end(). */
struct link_calls {
    void (*on_connected)(void *context, struct link *link, const struct session_key *session,
                         duration timeout);
    void (*on_reply)(void *context, const struct reply *reply);
    void (*on_change)(void *context, enum change change, const char *path);
    void (*on_end)(void *context, enum link_end end, const struct fault *why);
};

/* The link's threads inherit the caller's signal mask. Returns NULL and sets `fault` on failure. */
struct link *link_open(const struct link_plan *plan, const struct link_calls *calls, void *context,
                       struct fault *fault);

/* Defect: a SASL login fails without an event or a completion, so the caller has to ask while it
 * waits for on_connected(). `why` gets ZKL_EAUTH for a refusal. */
bool link_has_failed(struct link *link, struct fault *why);

/* Never blocks. Creates get the plan's ACL. */
bool link_send(struct link *link, const struct message *message);

/* Both free the link and wait for its calls to return, so hold no lock that those need. */
void link_abandon(struct link *link); /* the session lives on */
void link_end_session(struct link *link);

#endif
