/* A process that runs the shipped core: its clock, its connection and its pauses. */
#ifndef SIM_CLIENT_H
#define SIM_CLIENT_H

#include "core/lookout.h"
#include "core/session.h"
#include "ensemble.h"

#define MAX_CLIENTS 4

struct client {
    int number;
    struct session session;
    bool closed;
    int64_t latest_leader; /* the token that the lookout has reported */
    struct lookout lookout;

    int64_t drift; /* in millionths */
    instant paused_until, cut_off_until;
    instant alarm;

    struct connection *connection;
    instant dialed;
    int next_server;
    int64_t session_id;
    bool robbed; /* an operator has deleted a node of it */
};

extern struct client *clients[MAX_CLIENTS];
extern int client_count;

struct client *client_open(int number);
void client_close(struct client *client);

instant client_clock(const struct client *client);

/* If the client is paused, puts off `run` until it resumes, and returns true. */
bool client_defers(const struct client *client, void (*run)(void *subject), void *subject);

void client_enter(struct client *client);
void client_leave(struct client *client);

#endif
