#include "runtime/client.h"

#include "core/payload.h"
#include "runtime/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Steps --------------------------------------------------------------------------------------- */

void client_enter(zkl_client *client)
{
    int cancellation = cancellation_defer();
    pthread_mutex_lock(&client->mutex);
    client->cancellation = cancellation;
    session_begin(&client->session, clock_now());
}

/* Holds that the step lost are marked already, so a longer lease cannot revive them. */
void client_leave(zkl_client *client)
{
    session_end(&client->session);
    if (client->lease_until != client->session.lease.until)
        client->lease_until = client->session.lease.until;
    alarm_ring_by(&client->alarm, later(session_deadline(&client->session), client->session.now));

    int cancellation = client->cancellation;
    struct sleeper *sleeper = client->sleepers;
    client->sleepers = NULL;
    pthread_mutex_unlock(&client->mutex);
    while (sleeper) {
        struct sleeper *next = sleeper->next;
        sem_post(&sleeper->woken);
        sleeper = next;
    }
    cancellation_restore(cancellation);
}

void client_wake(zkl_client *client, struct sleeper *sleeper, int result)
{
    sleeper->result = result;
    sleeper->next = client->sleepers;
    client->sleepers = sleeper;
}

void sleeper_init(struct sleeper *sleeper)
{
    sem_init(&sleeper->woken, 0, 0);
}

int sleeper_sleep(struct sleeper *sleeper)
{
    int cancellation = cancellation_defer();
    while (sem_wait(&sleeper->woken) != 0)
        continue;
    cancellation_restore(cancellation);
    sem_destroy(&sleeper->woken);
    return sleeper->result;
}

/* The core's ports ---------------------------------------------------------------------------- */

static zkl_client *client_of(struct session *session)
{
    return CONTAINER_OF(session, zkl_client, session);
}

static bool send_message(struct session *session, const struct message *message)
{
    zkl_client *client = client_of(session);
    client->statistics.counts[ZKL_COUNT_REQUESTS]++;
    return link_send(client->connector.link, message);
}

static void hang_up(struct session *session, bool silent)
{
    connector_hang_up(client_of(session), silent);
}

static void deliver_state(struct parcel *parcel)
{
    const struct state_parcel *news = CONTAINER_OF(parcel, struct state_parcel, parcel);
    const zkl_config *config = &news->client->config;
    config->on_session(news->client, news->state, config->session_argument);
}

/* A slow callback may miss a repetition, but never a loss, and hears the present state last. */
static void tell_state(struct session *session, zkl_session_state state)
{
    zkl_client *client = client_of(session);
    pthread_cond_broadcast(&client->changed);
    if (client->config.on_session)
        courier_post(&client->courier, &client->states[state].parcel);
}

/* Questions ----------------------------------------------------------------------------------- */

bool client_is_inherited(const zkl_client *client)
{
    return client->generation != process_generation();
}

int client_check(const zkl_client *client)
{
    if (!client)
        return error_invalid("the client is NULL");
    if (client_is_inherited(client))
        return error_misuse("this handle was made before fork(); open a new client in the child");
    return ZKL_OK;
}

int client_check_may_block(const zkl_client *client)
{
    if (courier_in_callback())
        return error_misuse("a callback must not block; use the asynchronous call or a thread");
    return client_check(client);
}

duration client_session_timeout(const zkl_client *client)
{
    duration negotiated = client->session.lease.timeout;
    return negotiated > 0 ? negotiated : client->config.session_timeout;
}

void client_explain_outage(const zkl_client *client, struct fault *fault)
{
    const struct connector *connector = &client->connector;
    struct fault bare = *fault;
    if (connector->trouble.code != ZKL_OK)
        fault_set(fault, bare.code, "%s: %s", bare.detail, connector->trouble.detail);
    else if (connector->state != LINK_DOWN)
        fault_set(fault, bare.code, "%s: still waiting for %s", bare.detail,
                  connector->plan.address.text);
}

/* Life ---------------------------------------------------------------------------------------- */

zkl_client *client_ref(zkl_client *client)
{
    client->references++;
    return client;
}

void client_unref(zkl_client *client)
{
    if (--client->references > 0)
        return;
    security_clear(&client->config.security);
    free(client);
}

static void finish(struct courier *courier)
{
    zkl_client *client = CONTAINER_OF(courier, zkl_client, courier);
    connector_stop(client, client->closed_with_nodes);
    alarm_stop(client);
    security_clear(&client->config.security);
    client_unref(client);
}

void client_close_core(zkl_client *client)
{
    client->closed = true;
    client->closed_with_nodes = client->session.queues != NULL;
    session_close(&client->session);
    pthread_cond_broadcast(&client->changed);
}

/* Holders hear of their loss before the session ends and their nodes go. */
void client_shut_down(zkl_client *client)
{
    int cancellation = cancellation_defer();
    client_ref(client);
    courier_close(&client->courier, finish);
    client_unref(client);
    cancellation_restore(cancellation);
}

static void write_identity(zkl_client *client)
{
    char host[HOST_NAME_MAX + 1] = "";
    char data[PAYLOAD_SIZE];
    if (gethostname(host, HOST_NAME_MAX) != 0 || !text_is_line(text_of(host)))
        host[0] = '\0';
    memcpy(client->identity, data, payload_identify(host, getpid(), data).size);
}

static void set_up(zkl_client *client, const struct ensemble *ensemble,
                   void (*tell_claim)(struct claim *claim, enum notice notice))
{
    client->generation = process_generation();
    client->references = 1;
    client->mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    client->owners_mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    client->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    memcpy(client->chroot, ensemble->chroot, sizeof client->chroot);
    write_identity(client);
    for (zkl_session_state state = 0; state <= ZKL_SESSION_LOST; state++)
        client->states[state] = (struct state_parcel){{.deliver = deliver_state}, client, state};

    client->ports = (struct session_ports){send_message, hang_up, tell_claim, tell_state};
    session_init(&client->session, &client->ports,
                 (struct session_settings){client->config.connect_timeout, strlen(client->chroot)});
}

int client_new(const struct ensemble *ensemble, const zkl_config *config,
               void (*tell_claim)(struct claim *claim, enum notice notice), zkl_client **out)
{
    zkl_client *client = calloc(1, sizeof *client);
    if (!client)
        return error_no_memory();
    client->config = *config;
    set_up(client, ensemble, tell_claim);

    int result = security_copy(&client->config.security, &config->security)
                     ? security_prepare(&client->config.security, thread_fault())
                     : error_no_memory();
    if (result == ZKL_OK && !courier_start(&client->courier, config->dispatched))
        result = error_no_memory();
    if (result != ZKL_OK) {
        client_unref(client);
        return result;
    }

    *out = client; /* before any callback can run */
    if (alarm_start(client) && connector_start(client, ensemble))
        return ZKL_OK;
    *out = NULL;
    client_shut_down(client);
    return error_no_memory();
}
