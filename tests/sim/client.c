#include "client.h"

#include "checker.h"
#include "workload.h"

#include <utlist.h>

struct client *clients[MAX_CLIENTS];
int client_count;

instant client_clock(const struct client *client)
{
    return world.now + world.now * client->drift / 1000000;
}

bool client_defers(const struct client *client, void (*run)(void *subject), void *subject)
{
    if (world.now < client->paused_until)
        schedule(client->paused_until, run, subject);
    return world.now < client->paused_until;
}

static void on_alarm(void *subject)
{
    struct client *client = subject;
    if (client->closed || world.now < client->alarm || client_defers(client, on_alarm, client))
        return;
    client->alarm = NEVER;
    client_enter(client);
    client_leave(client);
}

void client_enter(struct client *client)
{
    checker_before_step(client);
    world.in_core = true;
    session_begin(&client->session, client_clock(client));
}

void client_leave(struct client *client)
{
    session_end(&client->session);
    world.in_core = false;
    checker_after_step(client);

    instant deadline = session_deadline(&client->session);
    if (deadline == NEVER)
        return;
    duration left = later(deadline - client_clock(client), 0);
    instant alarm = world.now + left * 1000000 / (1000000 + client->drift) + 2;
    if (alarm < client->alarm) {
        client->alarm = alarm;
        schedule(alarm, on_alarm, client);
    }
}

/* The connection ------------------------------------------------------------------------------ */

static void dial(void *subject);

static void leave_connection(struct client *client)
{
    ensemble_hang_up(client->connection);
    client->connection = NULL;
    schedule(world.now + random_below(world.timeout / 64), dial, client);
}

static void take_news(struct client *client, const struct news *news)
{
    struct session *session = &client->session;
    switch (news->kind) {
    case NEWS_CONNECTED:
        client->session_id = client->connection->session;
        trace("client %d has session %d on server %d", client->number, (int)client->session_id,
              client->connection->server);
        session_connected(session, (uint64_t)client->session_id, client->dialed, world.timeout);
        break;
    case NEWS_REPLY:
        trace("client %d gets status %d, %zu children %s", client->number, news->reply.status,
              news->reply.child_count, news->reply.path ? news->reply.path : "");
        session_reply(session, &news->reply);
        break;
    case NEWS_CHANGE:
        trace("client %d hears change %d of %s", client->number, news->change, news->path);
        session_event(session, news->change, news->path);
        break;
    case NEWS_EXPIRED:
        client->session_id = 0;
        session_expired(session);
        leave_connection(client);
        break;
    case NEWS_CLOSED:
        trace("client %d is disconnected", client->number);
        session_disconnected(session);
        leave_connection(client);
        break;
    }
}

static void on_news(void *subject)
{
    struct connection *connection = subject;
    struct client *client = connection->client;
    if (client->connection != connection || client_defers(client, on_news, connection))
        return;
    struct news *news = connection->inbox;
    DL_DELETE(connection->inbox, news);
    client_enter(client);
    take_news(client, news);
    client_leave(client);
}

static void on_no_answer(void *subject)
{
    struct connection *connection = subject;
    struct client *client = connection->client;
    if (client->connection == connection && !client->session.connected &&
        !client_defers(client, on_no_answer, connection))
        leave_connection(client);
}

static void dial(void *subject)
{
    struct client *client = subject;
    if (client->closed || client_defers(client, dial, client))
        return;
    struct connection *connection = world_allocate(sizeof *connection);
    connection->on_news = on_news;
    connection->client = client;
    connection->session = client->session_id;
    connection->server = client->next_server++ % SERVERS;
    client->connection = connection;
    client->dialed = client_clock(client);
    if (world.now >= client->cut_off_until)
        ensemble_dial(connection);
    schedule(world.now + world.timeout / 8, on_no_answer, connection);
}

/* The core's ports ---------------------------------------------------------------------------- */

static bool send_message(struct session *session, const struct message *message)
{
    static const char *const verbs[] = {"create", "delete", "set",     "get",    "exists",
                                        "list",   "sync",   "unwatch", "unwatch"};
    struct client *client = CONTAINER_OF(session, struct client, session);
    trace("client %d sends %s %s%s%s", client->number, verbs[message->operation], message->path,
          message->watch ? " with a watch" : "",
          message->version == IMPOSSIBLE_VERSION ? " in vain" : "");
    ensemble_send(client->connection, message);
    return true;
}

static void hang_up(struct session *session, bool silent)
{
    struct client *client = CONTAINER_OF(session, struct client, session);
    trace("client %d hangs up%s", client->number, silent ? " on silence" : "");
    leave_connection(client);
}

static void tell_state(struct session *session, zkl_session_state state)
{
    trace("client %d is in state %d", CONTAINER_OF(session, struct client, session)->number, state);
}

static bool on_leader(struct lookout *lookout, struct bytes data, int64_t token)
{
    struct client *client = CONTAINER_OF(lookout, struct client, lookout);
    if (data.size == 0)
        return true; /* nobody, or a stranger, whose number may be out of order */
    if (token < client->latest_leader)
        violation("tokens: an observer is shown a past leader");
    client->latest_leader = token;
    return true;
}

struct client *client_open(int number)
{
    static const struct session_ports ports = {send_message, hang_up, workload_on_notice,
                                               tell_state};
    struct client *client = world_allocate(sizeof *client);
    client->number = number;
    client->drift = one_in(2) ? -9900 : random_below(20000) - 9900;
    client->alarm = NEVER;
    client->next_server = (int)random_below(SERVERS);
    session_init(&client->session, &ports, (struct session_settings){world.timeout / 3, 0});
    schedule(world.now, dial, client);

    const char *observed = workload_observed_path();
    if (observed && number == 0) {
        client->lookout = (struct lookout){.path = observed, .report = on_leader};
        client_enter(client);
        lookout_start(&client->session, &client->lookout);
        client_leave(client);
    }
    return client;
}

void client_close(struct client *client)
{
    trace("client %d closes", client->number);
    bool connected = client->session.connected;
    client_enter(client);
    if (client->lookout.session)
        lookout_stop(&client->lookout);
    session_close(&client->session);
    client_leave(client);
    client->closed = true;
    if (client->session.claims || client->session.queues)
        violation("leftovers: a closed session has work");
    if (connected && !client->connection->loses_requests)
        ensemble_end_session(client->session_id);
    if (client->connection)
        ensemble_hang_up(client->connection);
    client->connection = NULL;
}
