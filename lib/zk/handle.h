/* Opening a libzookeeper handle, with the credentials and the transport that were asked for. */
#ifndef ZK_HANDLE_H
#define ZK_HANDLE_H

#include "zk/transport.h"

/* The handle starts to connect at once. Returns NULL and sets `fault` on failure. */
zhandle_t *handle_open(const struct link_plan *plan, struct transport *transport,
                       watcher_fn watcher, void *context, struct fault *fault);

/* Comes before any request. Returns false if the attempt has failed already. */
bool handle_authenticate(zhandle_t *handle, const struct link_plan *plan);

#endif
