/* The inside of the proxy: relay.c moves the frames, and proxy.c gives it its orders. */
#ifndef SUPPORT_RELAY_H
#define SUPPORT_RELAY_H

#include "proxy.h"

#include <pthread.h>

struct side {
    int socket;
    struct bytes received;
    int64_t since_ms; /* when the oldest of it came */
    bool greeted;
};

/* A client's connection, and ours to the server on its behalf. */
struct link {
    struct link *next;
    struct side client;
    struct side server;
    struct bytes unanswered; /* of struct errand, oldest first */
    bool frozen;
    bool cut;
};

/* A request that the server has yet to answer. */
struct errand {
    struct frame request;
    int32_t error; /* to give the client in place of the server's answer */
    bool ours;     /* the client does not expect an answer */
};

struct proxy {
    const char *address;
    const char *server;
    unsigned port;
    int listener;
    int doorbell;
    pthread_t thread;

    pthread_mutex_t mutex; /* guards the rest */
    struct link *links;
    size_t connections;
    struct bytes history; /* of struct frame */
    struct frame latest_session;
    int64_t disowned_session;
    struct fault fault;
    bool armed;
    bool struck;
    struct bytes late_request;
    enum direction stalled;
    int delay_ms;
    bool refusing;
    bool answering_pings;
    bool rejecting_credentials;
    bool stopping;
};

bool matches(const struct pattern *pattern, const struct frame *frame);
void cut_all(struct proxy *proxy);

/* The thread of the proxy in `arg`. */
void *relay(void *arg);

#endif
