#include "api/config.h"
#include "api/events.h"
#include "runtime/error.h"

int zkl_client_open(const char *servers, const zkl_config *config, zkl_client **out)
{
    if (!out)
        return error_invalid("`out` is NULL");
    *out = NULL;
    struct ensemble ensemble;
    int result = ensemble_parse(servers, &ensemble, thread_fault());
    if (result != ZKL_OK)
        return result;
    return client_new(&ensemble, config ? config : &default_config, events_on_notice, out);
}

static int await_connection(zkl_client *client, instant deadline)
{
    const struct session *session = &client->session;
    while (session->state != ZKL_SESSION_CONNECTED && session->refusal.code == ZKL_OK) {
        if (clock_now() >= deadline) {
            fault_set(thread_fault(), ZKL_EUNAVAILABLE, "ZooKeeper is out of reach");
            client_explain_outage(client, thread_fault());
            return ZKL_EUNAVAILABLE;
        }
        condition_wait_until(&client->changed, &client->mutex, deadline);
    }
    return error_from(&session->refusal);
}

int zkl_client_wait(zkl_client *client, int64_t timeout_ms)
{
    int result = client_check_may_block(client);
    if (result != ZKL_OK)
        return result;
    duration timeout = timeout_ms > 0 ? milliseconds(timeout_ms) : client->config.connect_timeout;
    pthread_mutex_lock(&client_ref(client)->mutex);
    result = await_connection(client, after(clock_now(), timeout));
    pthread_mutex_unlock(&client->mutex);
    client_unref(client);
    return result;
}

/* A callback that runs during a close may well close the client too. */
void zkl_client_close(zkl_client *client)
{
    if (!client || client_is_inherited(client))
        return;
    client_enter(client);
    bool first = !client->closed;
    if (first) {
        client_close_core(client);
        events_close(client);
    }
    client_leave(client);
    if (first)
        client_shut_down(client);
}

int64_t zkl_client_session_timeout(zkl_client *client)
{
    int result = client_check(client);
    if (result != ZKL_OK)
        return result;
    pthread_mutex_lock(&client->mutex);
    duration timeout = client_session_timeout(client);
    pthread_mutex_unlock(&client->mutex);
    return timeout / MILLISECOND;
}

static int check_dispatched(const zkl_client *client)
{
    int result = client_check(client);
    if (result == ZKL_OK && !client->config.dispatched)
        return error_misuse("this client was opened without zkl_config_use_dispatch()");
    return result;
}

int zkl_client_fd(zkl_client *client)
{
    int result = check_dispatched(client);
    if (result != ZKL_OK)
        return result;
    int descriptor = courier_descriptor(&client->courier);
    return descriptor >= 0 ? descriptor : fault_closed(thread_fault());
}

int zkl_client_dispatch(zkl_client *client)
{
    int result = check_dispatched(client);
    if (result != ZKL_OK)
        return result;
    if (courier_in_callback())
        return error_misuse("a callback must not dispatch");
    int cancellation = cancellation_defer();
    result = courier_dispatch(&client_ref(client)->courier);
    client_unref(client);
    cancellation_restore(cancellation);
    return result;
}
