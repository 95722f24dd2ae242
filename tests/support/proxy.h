/* A proxy between clients and one real server that records every frame, and can drop, delay or
 * cut at a chosen one. It lasts until the test is over. */
#ifndef SUPPORT_PROXY_H
#define SUPPORT_PROXY_H

#include "fixture.h"
#include "wire.h"

struct proxy;

struct pattern {
    enum direction direction;
    unsigned operations;
    const char *path; /* a part of it, if not NULL */
    bool succeeded;   /* only replies without an error */
    bool watch;       /* only requests that set a watch, and their replies */
    bool read_only;   /* only handshakes that accept a read-only server */
};

/* These take the operations, and then any later members. */
#define REQUESTS(...) ((struct pattern){.direction = REQUEST, .operations = __VA_ARGS__})
#define REPLIES(...) ((struct pattern){.direction = REPLY, .operations = __VA_ARGS__})
#define FRAMES(...) ((struct pattern){.direction = BOTH_WAYS, .operations = __VA_ARGS__})

enum action {
    CUT,            /* drop the frame and close its connection */
    CUT_AND_REFUSE, /* the same, and then as proxy_refuse() */
    STALL,          /* keep back this frame and all later ones in its direction */
    FAIL,           /* answer the request with `error`, and do not apply it */
    COMMIT_LATE     /* cut, and apply the request just before the next connection's first write */
};

struct fault {
    struct pattern at;
    unsigned skip; /* matching frames to let through first */
    enum action action;
    int32_t error;
    bool lasting; /* strikes at every later match too */
};

struct proxy *new_proxy(void);

/* The same on [::1], or NULL on a machine without it. */
struct proxy *new_ipv6_proxy(void);

unsigned proxy_port(const struct proxy *proxy);
const char *proxy_address(const struct proxy *proxy);

/* A client that is connected through the proxy. */
zkl_client *client_behind(struct proxy *proxy, int64_t session_ms);

/* Arming a fault replaces the one before. */
void proxy_arm(struct proxy *proxy, struct fault fault);
bool proxy_struck(struct proxy *proxy);

/* Returns whether the fault had struck. */
bool proxy_disarm(struct proxy *proxy);

/* Closes the present connections. */
void proxy_cut(struct proxy *proxy);

/* Makes the present connections silent for good. New ones work. */
void proxy_freeze(struct proxy *proxy);

/* Each of these lasts until proxy_heal(). */

/* Closes the present connections, and each new one. */
void proxy_refuse(struct proxy *proxy);

/* Keeps back all frames in these directions, and lets the others through. */
void proxy_stall(struct proxy *proxy, enum direction directions);

/* The same in both directions, for new connections too. */
void proxy_go_silent(struct proxy *proxy);

/* Keeps frames back for up to this long in each direction. */
void proxy_delay(struct proxy *proxy, int delay_ms);

/* Answers pings and passes nothing on, like a follower that has lost its leader. */
void proxy_answer_only_pings(struct proxy *proxy);

/* Answers credentials as a server does that cannot verify them. */
void proxy_reject_credentials(struct proxy *proxy);

void proxy_heal(struct proxy *proxy);

/* Ends the latest session that went through the proxy, which should be refusing. */
void proxy_expire_session(struct proxy *proxy);

/* Tells whoever resumes that session that it has expired. The server keeps it for its timeout. */
void proxy_disown_session(struct proxy *proxy);

/* The frames that were passed on, since the start or proxy_forget(). */
size_t proxy_count(struct proxy *proxy, struct pattern pattern);
void proxy_visit(struct proxy *proxy, void (*visit)(const struct frame *, void *), void *arg);
void proxy_forget(struct proxy *proxy);

/* The connections that were accepted, refused ones too. */
size_t proxy_connections(struct proxy *proxy);

/* Those that are open now. */
size_t proxy_links(struct proxy *proxy);

/* The requests that were passed on and whose replies were not. */
size_t proxy_unanswered(struct proxy *proxy);

#endif
