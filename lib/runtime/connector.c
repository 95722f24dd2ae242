#include "runtime/connector.h"

#include "runtime/client.h"
#include "runtime/log.h"

#include <inttypes.h>
#include <string.h>

#define SHORTEST_PAUSE (10 * MILLISECOND)
#define LONGEST_PAUSE SECOND
#define LOOK_INTERVAL (20 * MILLISECOND)
#define FAREWELL (2 * SECOND)

static void set_state(zkl_client *client, enum link_state state)
{
    client->connector.state = state;
    pthread_cond_broadcast(&client->changed);
}

/* A young link that ends in the midst of work may have been ended by that work, and the next would
 * be too. */
static bool has_been_useful(const zkl_client *client, const struct fault *why)
{
    const struct connector *connector = &client->connector;
    const struct session *session = &client->session;
    bool busy = session->wire.requests || session->wire.broken;
    return connector->state == LINK_UP && why->code != ZKL_EAUTH &&
           (!busy || clock_now() - connector->dialed > session->lease.timeout / 8);
}

static void note_trouble(zkl_client *client, const struct fault *why)
{
    struct connector *connector = &client->connector;
    bool news = connector->state == LINK_UP || connector->failures == 0;
    log_line(client, news ? ZKL_LOG_WARNING : ZKL_LOG_DEBUG, "%s", why->detail);
    connector->trouble = *why;
    connector->failures = has_been_useful(client, why) ? 0 : connector->failures + 1;
    set_state(client, LINK_DOWN);
}

/* What the link tells us ---------------------------------------------------------------------- */

static void on_connected(void *context, struct link *link, const struct session_key *key,
                         duration timeout)
{
    zkl_client *client = context;
    struct connector *connector = &client->connector;
    client_enter(client);
    if (connector->state == LINK_DIALING) {
        log_line(client, ZKL_LOG_INFO,
                 "%s session 0x%" PRIx64 " on %s, with a timeout of %" PRId64 " ms",
                 key->id == connector->plan.session.id ? "resumed" : "opened", key->id,
                 connector->plan.address.text, timeout / MILLISECOND);
        connector->link = link;
        connector->plan.session = *key;
        connector->connections++;
        connector->trouble.code = ZKL_OK;
        set_state(client, LINK_UP);
        if (!client->closed)
            session_connected(&client->session, key->id, connector->dialed, timeout);
    }
    client_leave(client);
}

static void on_reply(void *context, const struct reply *reply)
{
    zkl_client *client = context;
    client_enter(client);
    if (client->session.connected)
        session_reply(&client->session, reply);
    client_leave(client);
}

static void on_change(void *context, enum change change, const char *path)
{
    zkl_client *client = context;
    client_enter(client);
    if (client->session.connected)
        session_event(&client->session, change, path);
    client_leave(client);
}

static void on_end(void *context, enum link_end end, const struct fault *why)
{
    zkl_client *client = context;
    struct connector *connector = &client->connector;
    client_enter(client);
    if (connector->state != LINK_DOWN) {
        note_trouble(client, why);
        session_disconnected(&client->session);
        if (end == LINK_REFUSED)
            connector->refusal = *why;
        if (end == LINK_EXPIRED) {
            connector->plan.session = (struct session_key){0};
            session_expired(&client->session);
        }
    }
    client_leave(client);
}

void connector_hang_up(zkl_client *client, bool silent)
{
    struct fault why;
    fault_set(&why, ZKL_EUNAVAILABLE, silent ? "%s has gone silent" : "left %s to start afresh",
              client->connector.plan.address.text);
    note_trouble(client, &why);
}

/* The thread ---------------------------------------------------------------------------------- */

static bool is_stopping(const struct connector *connector)
{
    return connector->stop_at != NEVER;
}

static void wait_while(zkl_client *client, enum link_state state, instant deadline)
{
    const struct connector *connector = &client->connector;
    while (connector->state == state && clock_now() < earlier(deadline, connector->stop_at))
        condition_wait_until(&client->changed, &client->mutex,
                             earlier(deadline, connector->stop_at));
}

/* A session must get past a silent server quickly, and the more so as its lease runs out. If all
 * seem silent, they may just be slow. */
static duration patience(const zkl_client *client, size_t servers)
{
    const struct connector *connector = &client->connector;
    const struct lease *lease = &client->session.lease;
    duration usual = lease->timeout / 8;
    if (client->session.holds > 0)
        return later(earlier(usual, (lease->until - connector->dialed) / 4), usual / 4);
    if (connector->plan.session.id == 0)
        usual =
            later(earlier(client->session.settings.connect_timeout / 4, 3 * SECOND), SECOND / 4);
    return usual * earlier(1 + (int64_t)(connector->timeouts / servers), 4);
}

/* Sets `why` for the case that the link is still dialing afterwards. */
static void await_answer(zkl_client *client, struct link *link, instant deadline, struct fault *why)
{
    struct connector *connector = &client->connector;
    fault_set(why, ZKL_EUNAVAILABLE, "%s does not answer", connector->plan.address.text);
    while (connector->state == LINK_DIALING && !link_has_failed(link, why)) {
        if (clock_now() >= earlier(deadline, connector->stop_at)) {
            connector->timeouts++;
            return;
        }
        wait_while(client, LINK_DIALING, earlier(deadline, clock_now() + LOOK_INTERVAL));
    }
}

static struct link *dial(zkl_client *client, size_t servers)
{
    static const struct link_calls calls = {on_connected, on_reply, on_change, on_end};
    struct connector *connector = &client->connector;
    struct link_plan plan = connector->plan;
    struct fault why;
    connector->dialed = clock_now();
    set_state(client, LINK_DIALING);

    pthread_mutex_unlock(&client->mutex);
    struct link *link = link_open(&plan, &calls, client, &why);
    explicit_bzero(&plan, sizeof plan);
    pthread_mutex_lock(&client->mutex);

    if (link)
        await_answer(client, link, connector->dialed + patience(client, servers), &why);
    if (connector->state == LINK_DIALING) {
        if (why.code == ZKL_EAUTH)
            connector->refusal = why;
        note_trouble(client, &why);
    }
    return link;
}

static void use_one_link(zkl_client *client, size_t servers)
{
    struct connector *connector = &client->connector;
    struct link *link = dial(client, servers);
    while (connector->state == LINK_UP && !is_stopping(connector))
        pthread_cond_wait(&client->changed, &client->mutex);

    bool end_session = connector->state == LINK_UP;
    if (end_session)
        connector->plan.session.id = 0;
    set_state(client, LINK_DOWN);
    pthread_mutex_unlock(&client->mutex);
    if (end_session)
        link_end_session(link);
    else if (link)
        link_abandon(link);
    pthread_mutex_lock(&client->mutex);
}

static void refuse_work(zkl_client *client)
{
    struct connector *connector = &client->connector;
    pthread_mutex_unlock(&client->mutex);
    client_enter(client);
    if (!client->closed) {
        log_line(client, ZKL_LOG_ERROR, "%s", connector->refusal.detail);
        session_refused(&client->session, &connector->refusal);
        if (client->session.id == 0)
            connector->plan.session = (struct session_key){0};
        pthread_cond_broadcast(&client->changed);
    }
    client_leave(client);
    pthread_mutex_lock(&client->mutex);
}

/* Every known server has been tried in vain. Names resolve one by one, so at first a refusal may
 * leave a willing server untried. */
static void rest(zkl_client *client, size_t servers)
{
    struct connector *connector = &client->connector;
    unsigned rounds = connector->failures / (unsigned)servers - 1;
    if (connector->refusal.code != ZKL_OK && connector->informed_choices >= servers)
        refuse_work(client);
    connector->refusal.code = ZKL_OK;
    if (is_stopping(connector))
        connector->stop_at = 0;

    duration longest = earlier(client_session_timeout(client) / 32, LONGEST_PAUSE);
    duration pause = earlier(SHORTEST_PAUSE << earlier(rounds, 10), longest);
    instant now = clock_now();
    wait_while(client, LINK_DOWN,
               now + pause / 2 + now % (pause / 2)); /* out of step with others */
}

static size_t choose_server(zkl_client *client)
{
    struct connector *connector = &client->connector;
    struct link_plan chosen;
    struct fault why;
    pthread_mutex_unlock(&client->mutex);
    resolver_refresh(connector->resolver);
    bool informed = resolver_is_complete(connector->resolver);
    size_t servers = resolver_next(connector->resolver, &chosen, &why);
    pthread_mutex_lock(&client->mutex);
    connector->informed_choices += informed;
    if (servers == 0) {
        note_trouble(client, &why);
        return 0;
    }
    connector->plan.address = chosen.address;
    connector->plan.host = chosen.host;
    return servers;
}

static bool has_work(const struct connector *connector)
{
    return !is_stopping(connector) ||
           (connector->plan.session.id != 0 && clock_now() < connector->stop_at);
}

/* Servers are tried back to back, with a rest after each round that was in vain. */
static void pause_before_next(zkl_client *client, size_t servers)
{
    struct connector *connector = &client->connector;
    if (connector->failures == 0) {
        connector->timeouts = 0;
        connector->refusal.code = ZKL_OK;
        wait_while(client, LINK_DOWN, connector->dialed + SHORTEST_PAUSE);
    } else if (connector->failures % servers == 0) {
        rest(client, servers);
    }
}

static void *run(void *argument)
{
    zkl_client *client = argument;
    struct connector *connector = &client->connector;
    pthread_mutex_lock(&client->mutex);
    while (has_work(connector)) {
        size_t servers = choose_server(client);
        if (servers == 0)
            continue;
        use_one_link(client, servers);
        if (has_work(connector))
            pause_before_next(client, servers);
    }
    pthread_mutex_unlock(&client->mutex);
    return NULL;
}

bool connector_start(zkl_client *client, const struct ensemble *ensemble)
{
    struct connector *connector = &client->connector;
    connector->plan.timeout = client->config.session_timeout;
    connector->plan.security = &client->config.security;
    connector->stop_at = NEVER;
    connector->resolver = resolver_new(ensemble);
    connector->started =
        connector->resolver && thread_start(&connector->thread, "zklock-link", run, client);
    return connector->started;
}

void connector_stop(zkl_client *client, bool has_nodes)
{
    struct connector *connector = &client->connector;
    pthread_mutex_lock(&client->mutex);
    connector->stop_at = has_nodes ? clock_now() + FAREWELL : 0;
    pthread_cond_broadcast(&client->changed);
    pthread_mutex_unlock(&client->mutex);
    if (connector->started)
        pthread_join(connector->thread, NULL);
    resolver_free(connector->resolver);
    explicit_bzero(&connector->plan.session, sizeof connector->plan.session);
}
