/* A plain request that is sent again on each new connection until it is answered. */
#ifndef CORE_ERRAND_H
#define CORE_ERRAND_H

#include "core/wire.h"

struct errand {
    const struct message *message;

    /* `reply` is NULL if the session refuses all work; its `refusal` says why. */
    void (*done)(struct errand *errand, const struct reply *reply);

    unsigned attempts;
    struct session *session; /* NULL unless it is pending */
    struct request *request;
    struct errand *prev, *next;
};

void errand_start(struct session *session, struct errand *errand);
void errand_abandon(struct errand *errand);

void errands_connected(struct session *session);
void errands_disconnected(struct session *session);
void errands_refused(struct session *session);

#endif
