/* A model of three servers. A server applies the log at its own pace and answers reads from what
 * it has. It tells the leader of its sessions' activity only every half tick. One that is cut off,
 * a leader too, goes on answering whatever it can by itself. */
#ifndef SIM_ENSEMBLE_H
#define SIM_ENSEMBLE_H

#include "tree.h"

#define SERVERS 3

enum news_kind { NEWS_CONNECTED, NEWS_EXPIRED, NEWS_CLOSED, NEWS_REPLY, NEWS_CHANGE };

struct news {
    enum news_kind kind;
    struct reply reply;
    enum change change;
    const char *path;
    struct news *prev, *next;
};

struct connection {
    /* For the client. */
    void (*on_news)(void *connection); /* once for each item of the inbox */
    void *client;
    struct news *inbox;
    int64_t session;
    int server;

    /* For faults: from now on nothing gets through, or things take longer. */
    bool loses_requests, loses_replies;
    instant last_request, last_reply;

    bool open;
    struct packet *pending;
    struct server_watch *watches;
    struct connection *prev, *next;
};

void ensemble_reset(void);

/* `session` is 0 for a new one. */
void ensemble_dial(struct connection *connection);
void ensemble_send(struct connection *connection, const struct message *message);
void ensemble_hang_up(struct connection *connection);
void ensemble_end_session(int64_t session);

/* A write by somebody who is not simulated. */
struct reply ensemble_write(const struct message *message);

size_t ensemble_watch_count(void);

/* Faults. Each mends itself. */
void ensemble_drop(struct connection *connection);
void ensemble_elect(duration length);
void ensemble_cut_off(int server, duration unnoticed);
void ensemble_lag(int server, duration length);
void ensemble_stall_commits(duration length);

#endif
