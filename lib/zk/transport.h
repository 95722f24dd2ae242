/* What TLS and SASL put around one handle. For a plain connection it does nothing. */
#ifndef ZK_TRANSPORT_H
#define ZK_TRANSPORT_H

#include "zk/client_api.h"
#include "zk/link.h"

struct transport {
    struct address peer; /* what the handle dials: the server, or the tunnel to it */
    struct tunnel *tunnel;
    struct login *login;
};

/* Once for each client. ZKL_ENOTSUP if this build cannot do what `security` asks for. */
int transport_prepare(struct security *security, struct fault *fault);
void transport_forget(struct security *security);

/* Starts from a zeroed `transport`, which the caller closes whatever the result. */
int transport_open(struct transport *transport, const struct link_plan *plan, struct fault *fault);

/* Returns NULL and sets errno on failure. */
zhandle_t *transport_init_handle(struct transport *transport, watcher_fn watcher, int timeout_ms,
                                 const clientid_t *session, void *context, log_callback_fn log);

/* Lets traffic flow. */
int transport_start(struct transport *transport, const struct link_plan *plan, zhandle_t *handle,
                    struct fault *fault);

/* Whether an attempt with TLS or SASL has failed. If so, `why` gets ZKL_EAUTH or ZKL_EUNAVAILABLE.
 */
bool transport_has_failed(const struct transport *transport, const struct link_plan *plan,
                          zhandle_t *handle, struct fault *why);

/* After the handle is closed. */
void transport_close(struct transport *transport);

#endif
