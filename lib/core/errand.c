#include "core/errand.h"

#include "core/session.h"

#include <utlist.h>

void errand_abandon(struct errand *errand)
{
    if (!errand->session)
        return;
    if (errand->request)
        errand->request->on_reply = NULL;
    DL_DELETE(errand->session->errands, errand);
    errand->session = NULL;
    errand->request = NULL;
}

static void complete(struct errand *errand, const struct reply *reply)
{
    errand->request = NULL;
    errand_abandon(errand);
    errand->done(errand, reply);
}

static void on_reply(const struct request *request, const struct reply *reply)
{
    complete(request->owner, reply);
}

static void attempt(struct errand *errand)
{
    errand->attempts++;
    errand->request = wire_send(errand->session, errand->message, on_reply, errand);
}

void errand_start(struct session *session, struct errand *errand)
{
    errand->session = session;
    errand->attempts = 0;
    DL_APPEND(session->errands, errand);
    if (session->connected)
        attempt(errand);
}

void errands_connected(struct session *session)
{
    struct errand *errand;
    DL_FOREACH (session->errands, errand)
        attempt(errand);
}

void errands_disconnected(struct session *session)
{
    struct errand *errand;
    DL_FOREACH (session->errands, errand)
        errand->request = NULL;
}

void errands_refused(struct session *session)
{
    while (session->errands)
        complete(session->errands, NULL);
}
