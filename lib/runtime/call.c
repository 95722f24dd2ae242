#include "runtime/call.h"

#include "core/errand.h"
#include "runtime/client.h"
#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

/* Enough to keep the pipe full, and few enough that a heartbeat behind them is soon answered. */
#define WINDOW 256

struct slot {
    struct errand errand;
    struct batch *batch;
    struct call *call;
};

struct batch {
    zkl_client *client;
    struct call *calls;
    size_t count, sent, answered;
    struct fault fault;
    instant progressed;
    pthread_cond_t done;
    struct slot slots[];
};

static size_t size_of_copy(const struct reply *reply)
{
    size_t size = reply->data.size + 1 + (reply->path ? strlen(reply->path) + 1 : 0);
    for (size_t i = 0; i < reply->child_count; i++)
        size += sizeof(char *) + strlen(reply->children[i]) + 1;
    return size;
}

static bool keep_reply(struct call *call, const struct reply *reply)
{
    char **children = malloc(size_of_copy(reply));
    if (!children)
        return false;
    call->storage = children;
    call->reply = *reply;
    call->reply.children = children;

    char *next = (char *)(children + reply->child_count);
    for (size_t i = 0; i < reply->child_count; i++) {
        children[i] = next;
        next = stpcpy(next, reply->children[i]) + 1;
    }
    if (reply->path) {
        call->reply.path = next;
        next = stpcpy(next, reply->path) + 1;
    }
    call->reply.data.start = next;
    if (reply->data.size > 0)
        memcpy(next, reply->data.start, reply->data.size);
    next[reply->data.size] = '\0';
    return true;
}

static bool is_over(const struct batch *batch)
{
    return batch->answered == batch->count || batch->fault.code != ZKL_OK;
}

static void send_next(struct slot *slot)
{
    struct batch *batch = slot->batch;
    if (batch->sent == batch->count || is_over(batch))
        return;
    slot->call = &batch->calls[batch->sent++];
    slot->errand.message = &slot->call->message;
    errand_start(&batch->client->session, &slot->errand);
}

static void on_done(struct errand *errand, const struct reply *reply)
{
    struct slot *slot = CONTAINER_OF(errand, struct slot, errand);
    struct batch *batch = slot->batch;
    const struct session *session = &batch->client->session;
    if (!reply)
        batch->fault = session->refusal;
    else if (!keep_reply(slot->call, reply))
        fault_no_memory(&batch->fault);
    slot->call->repeated = errand->attempts > 1;
    batch->answered++;
    batch->progressed = session->now;
    send_next(slot);
    if (is_over(batch))
        pthread_cond_signal(&batch->done);
}

static void start(struct batch *batch, size_t slots)
{
    client_enter(batch->client);
    batch->fault = batch->client->session.refusal;
    batch->progressed = batch->client->session.now;
    for (size_t i = 0; i < slots; i++) {
        batch->slots[i] = (struct slot){.errand.done = on_done, .batch = batch};
        send_next(&batch->slots[i]);
    }
    client_leave(batch->client);
}

static void await(struct batch *batch, size_t slots)
{
    zkl_client *client = batch->client;
    pthread_mutex_lock(&client->mutex);
    while (!is_over(batch)) {
        instant deadline = after(batch->progressed, client->config.connect_timeout);
        if (clock_now() < deadline) {
            condition_wait_until(&batch->done, &client->mutex, deadline);
        } else {
            fault_set(&batch->fault, ZKL_EUNAVAILABLE, "ZooKeeper did not answer");
            client_explain_outage(client, &batch->fault);
        }
    }
    for (size_t i = 0; i < slots; i++)
        errand_abandon(&batch->slots[i].errand);
    pthread_mutex_unlock(&client->mutex);
}

int call_all(zkl_client *client, struct call *calls, size_t count)
{
    size_t slots = count < WINDOW ? count : WINDOW;
    struct batch *batch = malloc(sizeof *batch + slots * sizeof(struct slot));
    if (!batch)
        return error_no_memory();
    *batch = (struct batch){.client = client_ref(client),
                            .calls = calls,
                            .count = count,
                            .done = PTHREAD_COND_INITIALIZER};
    call_clear(calls, count);
    start(batch, slots);
    await(batch, slots);

    int result = error_from(&batch->fault);
    pthread_cond_destroy(&batch->done);
    free(batch);
    client_unref(client);
    return result;
}

void call_clear(struct call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(calls[i].storage);
        calls[i] = (struct call){.message = calls[i].message};
    }
}
