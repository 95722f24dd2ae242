/* Plain ZooKeeper requests for callers that may block: what listing, revoking and `once` need. */
#ifndef RUNTIME_CALL_H
#define RUNTIME_CALL_H

#include "core/message.h"

#include <zklock.h>

struct call {
    struct message message; /* in; it sets no watch */
    struct reply reply;     /* out; owned by the call until call_clear() */

    /* Out: the connection was lost and the request sent again, so a write may have been applied
     * already, and its second reply may be a refusal caused by the first. */
    bool repeated;

    void *storage;
};

/* Sends the calls in order, pipelined, and waits for every reply, through reconnections. Returns
 * ZKL_OK whatever the replies say. Otherwise it sets the error detail and returns ZKL_EUNAVAILABLE
 * (no reply for the connect timeout), ZKL_EAUTH, ZKL_ECLOSED or ZKL_ENOMEM. The caller has passed
 * client_check_may_block(). */
int call_all(zkl_client *client, struct call *calls, size_t count);

/* Frees the replies; safe on calls that have none. */
void call_clear(struct call *calls, size_t count);

#endif
