/* Carries one plain connection of libzookeeper's, from a port on loopback, to a server over TLS.
 *
 * zookeeper_init_ssl() is of no use to us. It checks no host name, trusts the system's CAs besides
 * the given one, and sends the session's password before a caller could object. Its handshake has
 * no timeout and cannot be interrupted. It takes neither SASL nor a log callback. */
#ifndef ZK_TUNNEL_H
#define ZK_TUNNEL_H

#include "zk/link.h"

struct tunnel;

/* Begins to connect to the plan's server, and opens `entrance`, which is for libzookeeper.
 * The caller frees *out whatever the result. */
int tunnel_new(const struct link_plan *plan, struct address *entrance, struct tunnel **out,
               struct fault *fault);

/* Waits for libzookeeper's thread to arrive, and carries its traffic from then on.
 * `client_socket` is where that thread keeps its descriptor. */
int tunnel_start(struct tunnel *tunnel, const volatile int *client_socket, struct fault *fault);

/* Why the tunnel ended before the server had answered; otherwise NULL. It is set before
 * libzookeeper sees its connection close. */
const struct fault *tunnel_failure(const struct tunnel *tunnel);

/* Only once the handle is closed: it dials again after a drop, and the port must still be ours. */
void tunnel_free(struct tunnel *tunnel);

#endif
