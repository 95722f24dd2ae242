/* configure sets WITH_TLS and WITH_SASL to 0 or 1. Every call into the files that they leave out is
 * made here, behind one of the two constants, so the compiler drops it. */
#include "zk/transport.h"

#include "zk/descriptors.h"
#include "zk/login.h"
#include "zk/tls.h"
#include "zk/tunnel.h"

#include <string.h>

/* A state that zookeeper.h does not name. */
#define BETWEEN_ATTEMPTS 0

static bool wants_tls(const struct security *security)
{
    return security->credentials[CREDENTIAL_TLS_CA];
}

static bool wants_sasl(const struct security *security)
{
    return security->credentials[CREDENTIAL_SASL_MECHANISM];
}

static int prepare_tls(struct security *security, struct fault *fault)
{
    if (WITH_TLS)
        return trust_new(security, &security->trust, fault);
    return fault_set(
        fault, ZKL_ENOTSUP,
        "the linked ZooKeeper client was built without TLS, and zklock without --with-openssl");
}

static int prepare_sasl(const struct security *security, struct fault *fault)
{
    if (WITH_SASL)
        return login_check(security, fault);
    return fault_set(fault, ZKL_ENOTSUP, "the linked ZooKeeper client was built without SASL");
}

int transport_prepare(struct security *security, struct fault *fault)
{
    if (wants_tls(security) && prepare_tls(security, fault) != ZKL_OK)
        return fault->code;
    return wants_sasl(security) ? prepare_sasl(security, fault) : ZKL_OK;
}

void transport_forget(struct security *security)
{
    if (WITH_TLS)
        trust_free(security->trust);
    security->trust = NULL;
}

/* The certificate and the Kerberos principal go by the name, so the address alone would mislead. */
static int blame_server(const struct link_plan *plan, struct fault cause, struct fault *fault)
{
    const char *address = plan->address.text;
    if (strstr(address, plan->host) == address)
        return fault_set(fault, cause.code, "%s: %s", address, cause.detail);
    return fault_set(fault, cause.code, "%.64s at %s: %s", plan->host, address, cause.detail);
}

int transport_open(struct transport *transport, const struct link_plan *plan, struct fault *fault)
{
    transport->peer = plan->address;
    if (WITH_TLS && wants_tls(plan->security) &&
        tunnel_new(plan, &transport->peer, &transport->tunnel, fault) != ZKL_OK)
        return blame_server(plan, *fault, fault);
    if (WITH_SASL && wants_sasl(plan->security)) {
        transport->login = login_new(plan);
        if (!transport->login)
            return fault_no_memory(fault);
    }
    return ZKL_OK;
}

zhandle_t *transport_init_handle(struct transport *transport, watcher_fn watcher, int timeout_ms,
                                 const clientid_t *session, void *context, log_callback_fn log)
{
    const char *peer = transport->peer.text;
    if (WITH_SASL && transport->login)
        return login_init_handle(peer, watcher, timeout_ms, session, context, ZOO_NO_LOG_CLIENTENV,
                                 log, transport->login);
    return zookeeper_init2(peer, watcher, timeout_ms, session, context, ZOO_NO_LOG_CLIENTENV, log);
}

int transport_start(struct transport *transport, const struct link_plan *plan, zhandle_t *handle,
                    struct fault *fault)
{
    if (WITH_TLS && transport->tunnel &&
        tunnel_start(transport->tunnel, descriptors_socket_of(handle), fault) != ZKL_OK)
        return blame_server(plan, *fault, fault);
    return ZKL_OK;
}

bool transport_has_failed(const struct transport *transport, const struct link_plan *plan,
                          zhandle_t *handle, struct fault *why)
{
    struct fault cause = {.code = ZKL_OK};
    if (WITH_TLS && transport->tunnel && tunnel_failure(transport->tunnel))
        cause = *tunnel_failure(transport->tunnel);
    else if (WITH_SASL && transport->login && zoo_state(handle) == ZOO_AUTH_FAILED_STATE)
        login_explain(transport->login, &cause);
    else if (transport->login && zoo_state(handle) == BETWEEN_ATTEMPTS)
        fault_set(&cause, ZKL_EUNAVAILABLE, "the server refused the connection");
    return cause.code != ZKL_OK && blame_server(plan, cause, why) != ZKL_OK;
}

void transport_close(struct transport *transport)
{
    if (WITH_TLS)
        tunnel_free(transport->tunnel);
    if (WITH_SASL)
        login_free(transport->login);
}
