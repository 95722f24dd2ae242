/* Opening a libzookeeper handle, with the credentials and the transport that were asked for. */
#ifndef ZK_HANDLE_H
#define ZK_HANDLE_H

#include "zk/client_api.h"
#include "zk/link.h"

/* ZKL_ENOTSUP if the linked client cannot do what `security` asks for. */
int handle_check_support(const struct security *security, struct fault *fault);

/* The handle starts to connect at once. Returns NULL and sets `fault` on failure. */
zhandle_t *handle_open(const struct link_plan *plan, watcher_fn watcher, void *context,
                       struct fault *fault);

/* Comes before any request. Returns false if the attempt has failed already. */
bool handle_authenticate(zhandle_t *handle, const struct link_plan *plan);

/* Whether the connection, now established, is to a server that we may trust. */
int handle_approve(zhandle_t *handle, const struct link_plan *plan, struct fault *fault);

#endif
