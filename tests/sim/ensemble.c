#include "ensemble.h"

#include "checker.h"

#include <string.h>
#include <utlist.h>

#define MAX_SESSIONS 256
#define NOBODY (-1)
#define OUTSIDER 1000

struct packet {
    struct connection *connection;
    struct message message;
    struct reply reply;
    bool done;
    struct packet *prev, *next;
};

struct server_watch {
    const char *path;
    bool on_children;
    struct server_watch *next;
};

struct entry {
    struct transaction transaction;
    instant committed;
    struct packet *origin;
    struct connection *greeted; /* whose session this makes */
    int64_t closed_session;
    struct entry *next;
};

struct server {
    bool serving, cut_off, catching_up;
    struct entry *applied;
    instant last_forward, lags_until;
    struct connection *connections;
    unsigned touched[MAX_SESSIONS / 32];
};

/* Something on its way from a server to the leader. An election loses it. */
struct forward {
    int server;
    unsigned term;
    void (*arrive)(void *subject);
    void *subject;
};

static struct {
    struct server servers[SERVERS];
    int leader, deposed;
    unsigned term;
    struct entry *last;
    instant last_commit;
    struct {
        bool alive;
        int owner;
        instant expires;
    } sessions[MAX_SESSIONS];
    int64_t session_count;
} ensemble;

static struct server *server_of(const struct connection *connection)
{
    return &ensemble.servers[connection->server];
}

/* To the client ------------------------------------------------------------------------------- */

static void tell(struct connection *connection, struct news model)
{
    if (connection->loses_replies)
        return;
    struct news *news = world_allocate(sizeof *news);
    *news = model;
    DL_APPEND(connection->inbox, news);
    schedule(arrival(&connection->last_reply, random_latency()), connection->on_news, connection);
}

static void close_connection(void *subject)
{
    struct connection *connection = subject;
    if (connection->open)
        DL_DELETE(server_of(connection)->connections, connection);
    connection->open = false;
}

void ensemble_drop(struct connection *connection)
{
    close_connection(connection);
    tell(connection, (struct news){.kind = NEWS_CLOSED});
    connection->loses_replies = true;
}

static void drop_connections(struct server *server, int64_t session)
{
    struct connection *connection;
    struct connection *next;
    DL_FOREACH_SAFE (server->connections, connection, next) {
        if (session == 0 || connection->session == session)
            ensemble_drop(connection);
    }
}

/* Watches and reads --------------------------------------------------------------------------- */

static bool take_watch(struct connection *connection, const char *path, bool on_children)
{
    struct server_watch *watch = connection->watches;
    while (watch && (watch->on_children != on_children || strcmp(watch->path, path) != 0))
        watch = watch->next;
    if (watch)
        LL_DELETE(connection->watches, watch);
    return watch != NULL;
}

static void fire_watches(struct connection *connection, const struct effect *effect)
{
    bool fired = effect->change != CHANGE_CHILDREN && take_watch(connection, effect->path, false);
    if (effect->change == CHANGE_CHILDREN || effect->change == CHANGE_DELETED)
        fired |= take_watch(connection, effect->path, true);
    if (fired)
        tell(connection,
             (struct news){.kind = NEWS_CHANGE, .change = effect->change, .path = effect->path});
}

static void serve_read(struct packet *packet)
{
    struct connection *connection = packet->connection;
    const struct message *message = &packet->message;
    tree_read(message, server_of(connection)->applied->transaction.zxid, &packet->reply);
    if (!message->watch || (packet->reply.status != STATUS_OK && message->operation != OP_EXISTS))
        return;
    struct server_watch *watch = world_allocate(sizeof *watch);
    *watch = (struct server_watch){message->path, message->operation == OP_LIST, NULL};
    take_watch(connection, watch->path, watch->on_children);
    LL_PREPEND(connection->watches, watch);
}

static bool needs_leader(enum operation operation)
{
    return operation <= OP_SET || operation == OP_SYNC;
}

/* A connection's requests are answered in order, so reads wait behind its writes. */
static void serve(struct connection *connection)
{
    for (struct packet *packet; connection->open && (packet = connection->pending);) {
        enum operation operation = packet->message.operation;
        if (needs_leader(operation) && !packet->done)
            return;
        DL_DELETE(connection->pending, packet);
        if (operation >= OP_UNWATCH_DATA) {
            take_watch(connection, packet->message.path, operation == OP_UNWATCH_CHILDREN);
            continue;
        }
        if (!packet->done)
            serve_read(packet);
        tell(connection, (struct news){.kind = NEWS_REPLY, .reply = packet->reply});
    }
}

size_t ensemble_watch_count(void)
{
    size_t count = 0;
    for (int i = 0; i < SERVERS; i++) {
        const struct connection *connection;
        const struct server_watch *watch;
        DL_FOREACH (ensemble.servers[i].connections, connection) {
            LL_FOREACH (connection->watches, watch)
                count++;
        }
    }
    return count;
}

/* The log ------------------------------------------------------------------------------------- */

static void apply_next(struct server *server)
{
    struct entry *entry = server->applied = server->applied->next;
    struct connection *connection;
    const struct effect *effect;
    if (entry->closed_session)
        drop_connections(server, entry->closed_session);
    DL_FOREACH (server->connections, connection) {
        LL_FOREACH (entry->transaction.effects, effect)
            fire_watches(connection, effect);
        if (entry->greeted == connection)
            tell(connection, (struct news){.kind = NEWS_CONNECTED});
    }
    if (entry->origin && server_of(entry->origin->connection) == server) {
        entry->origin->done = true;
        serve(entry->origin->connection);
    }
}

static void keep_up(struct server *server);

static bool can_apply(const struct server *server)
{
    return !server->cut_off && server->applied->next &&
           server->applied->next->committed <= world.now;
}

static void on_commit(void *subject)
{
    struct server *server = subject;
    server->catching_up = false;
    if (can_apply(server) && world.now >= server->lags_until)
        apply_next(server);
    keep_up(server);
}

/* A server without clients catches up when it gets one. */
static void keep_up(struct server *server)
{
    if (server->catching_up || server->cut_off || !server->connections || !server->applied->next)
        return;
    server->catching_up = true;
    instant due = later(server->applied->next->committed, server->lags_until);
    schedule(due > world.now ? due + random_latency() : world.now + 1, on_commit, server);
}

static struct entry *append(void)
{
    struct entry *entry = world_allocate(sizeof *entry);
    entry->transaction = tree_begin();
    entry->committed = arrival(&ensemble.last_commit, random_latency());
    ensemble.last = ensemble.last->next = entry;
    for (int i = 0; i < SERVERS; i++)
        keep_up(&ensemble.servers[i]);
    return entry;
}

struct reply ensemble_write(const struct message *message)
{
    struct reply reply = {.status = STATUS_OK};
    tree_write(&append()->transaction, message, OUTSIDER, &reply);
    return reply;
}

void ensemble_end_session(int64_t session)
{
    struct entry *entry = append();
    struct node *node;
    struct node *next;
    trace("session %d ends", (int)session);
    ensemble.sessions[session].alive = false;
    entry->closed_session = session;
    DL_FOREACH_SAFE2 (tree_alive(), node, next, next_alive) {
        if (node->stat.owner == session)
            tree_remove(&entry->transaction, node);
    }
    checker_on_deletion();
}

/* The leader ---------------------------------------------------------------------------------- */

static void on_forwarded(void *subject)
{
    const struct forward *forward = subject;
    if (forward->term == ensemble.term && !ensemble.servers[forward->server].cut_off)
        forward->arrive(forward->subject);
}

static void forward_to_leader(int server, void (*arrive)(void *subject), void *subject)
{
    struct forward *forward = world_allocate(sizeof *forward);
    *forward = (struct forward){server, ensemble.term, arrive, subject};
    duration delay = server == ensemble.leader ? 0 : random_latency();
    schedule(arrival(&ensemble.servers[server].last_forward, delay), on_forwarded, forward);
}

static void touch(int64_t session)
{
    ensemble.sessions[session].expires = world.now + world.timeout;
}

/* The real reaper comes once a minute; this one comes at the worst time. */
static void reap_containers(void)
{
    struct node *node;
    struct node *next;
    DL_FOREACH_SAFE2 (tree_alive(), node, next, next_alive) {
        if (node->container && node->counter > 0 && tree_count_children(node->path, LATEST) == 0)
            tree_remove(&append()->transaction, node);
    }
}

static void on_write(void *subject)
{
    struct packet *packet = subject;
    struct connection *connection = packet->connection;
    if (!ensemble.sessions[connection->session].alive ||
        ensemble.sessions[connection->session].owner != connection->server) {
        ensemble_drop(connection);
        return;
    }
    struct entry *entry = append();
    entry->origin = packet;
    tree_write(&entry->transaction, &packet->message, connection->session, &packet->reply);
    checker_on_write(&packet->message, &packet->reply, connection->session);
    if (packet->message.version == ANY_VERSION && one_in(3))
        reap_containers();
}

static void catch_up(struct server *server)
{
    while (can_apply(server))
        apply_next(server);
}

/* A sync brings what is committed. It is no quorum operation, and waits for no proposal. */
static void on_sync(void *subject)
{
    struct packet *packet = subject;
    catch_up(server_of(packet->connection));
    packet->done = true;
    serve(packet->connection);
}

static void on_handshake(void *subject)
{
    struct connection *connection = subject;
    if (connection->session == 0) {
        if (++ensemble.session_count == MAX_SESSIONS)
            violation("progress: sessions multiply without end");
        connection->session = ensemble.session_count;
        ensemble.sessions[connection->session].alive = true;
        append()->greeted = connection;
    } else {
        bool alive = ensemble.sessions[connection->session].alive;
        tell(connection, (struct news){.kind = alive ? NEWS_CONNECTED : NEWS_EXPIRED});
    }
    ensemble.sessions[connection->session].owner = connection->server;
    touch(connection->session);
}

static void on_report(void *subject)
{
    const unsigned *touched = subject;
    for (int64_t session = 1; session <= ensemble.session_count; session++) {
        if (touched[session / 32] & 1U << session % 32)
            touch(session);
    }
}

static void collect_reports(void *unused)
{
    for (int i = 0; i < SERVERS && ensemble.leader != NOBODY; i++) {
        struct server *server = &ensemble.servers[i];
        forward_to_leader(i, on_report,
                          world_copy((const char *)server->touched, sizeof server->touched));
        memset(server->touched, 0, sizeof server->touched);
    }
    schedule(world.now + world.tick / 2, collect_reports, unused);
}

/* The real leader waits for its next tick; this one is as hasty as the rules allow. */
static void expire_sessions(void *unused)
{
    instant next = world.now + world.timeout / 2;
    for (int64_t session = 1; session <= ensemble.session_count; session++) {
        if (!ensemble.sessions[session].alive || ensemble.leader == NOBODY)
            continue;
        if (ensemble.sessions[session].expires <= world.now)
            ensemble_end_session(session);
        else
            next = earlier(next, ensemble.sessions[session].expires);
    }
    schedule(next, expire_sessions, unused);
}

/* From the client ----------------------------------------------------------------------------- */

static void on_dialed(void *subject)
{
    struct connection *connection = subject;
    struct server *server = server_of(connection);
    if (!server->serving) {
        ensemble_drop(connection);
        return;
    }
    if (connection->session != 0)
        drop_connections(server, connection->session);
    if (world.now >= server->lags_until)
        catch_up(server);
    connection->open = true;
    DL_APPEND(server->connections, connection);
    keep_up(server);
    if (connection->server == ensemble.deposed && connection->session != 0)
        tell(connection, (struct news){.kind = NEWS_CONNECTED});
    else
        forward_to_leader(connection->server, on_handshake, connection);
}

void ensemble_dial(struct connection *connection)
{
    schedule(arrival(&connection->last_request, random_latency()), on_dialed, connection);
}

static void on_request(void *subject)
{
    struct packet *packet = subject;
    struct connection *connection = packet->connection;
    if (!connection->open)
        return;
    if (connection->server == ensemble.leader)
        touch(connection->session);
    else
        server_of(connection)->touched[connection->session / 32] |= 1U << connection->session % 32;

    DL_APPEND(connection->pending, packet);
    bool sync = packet->message.operation == OP_SYNC;
    if (sync && connection->server == ensemble.deposed)
        packet->done = true;
    else if (needs_leader(packet->message.operation))
        forward_to_leader(connection->server, sync ? on_sync : on_write, packet);
    serve(connection);
}

void ensemble_send(struct connection *connection, const struct message *message)
{
    if (connection->loses_requests)
        return;
    struct packet *packet = world_allocate(sizeof *packet);
    packet->connection = connection;
    packet->message = *message;
    packet->message.path = world_copy(message->path, strlen(message->path));
    packet->message.data.start = world_copy(message->data.start, message->data.size);
    schedule(arrival(&connection->last_request, random_latency()), on_request, packet);
}

void ensemble_hang_up(struct connection *connection)
{
    schedule(arrival(&connection->last_request, random_latency()), close_connection, connection);
}

/* Faults -------------------------------------------------------------------------------------- */

static void stop_serving(struct server *server)
{
    server->serving = false;
    drop_connections(server, 0);
}

static void on_elected(void *unused)
{
    (void)unused;
    do
        ensemble.leader = (int)random_below(SERVERS);
    while (ensemble.servers[ensemble.leader].cut_off);
    trace("server %d leads", ensemble.leader);
    ensemble.term++;
    for (int64_t session = 1; session <= ensemble.session_count; session++)
        touch(session);
    for (int i = 0; i < SERVERS; i++)
        ensemble.servers[i].serving |= !ensemble.servers[i].cut_off;
}

void ensemble_elect(duration length)
{
    if (ensemble.leader == NOBODY)
        return;
    trace("an election begins");
    ensemble.leader = NOBODY;
    ensemble.term++;
    for (int i = 0; i < SERVERS; i++) {
        if (!ensemble.servers[i].cut_off)
            stop_serving(&ensemble.servers[i]);
    }
    schedule(world.now + length, on_elected, NULL);
}

static void on_rejoined(void *subject)
{
    struct server *server = subject;
    trace("server %d rejoins", (int)(server - ensemble.servers));
    stop_serving(server);
    server->cut_off = false;
    server->serving = ensemble.leader != NOBODY;
    ensemble.deposed = NOBODY;
}

void ensemble_cut_off(int server, duration unnoticed)
{
    for (int i = 0; i < SERVERS; i++) {
        if (ensemble.servers[i].cut_off)
            return;
    }
    trace("server %d is cut off", server);
    ensemble.servers[server].cut_off = true;
    if (server == ensemble.leader) {
        ensemble.deposed = server;
        ensemble_elect(random_below(world.timeout / 8));
    }
    schedule(world.now + unnoticed, on_rejoined, &ensemble.servers[server]);
}

void ensemble_lag(int server, duration length)
{
    trace("server %d lags", server);
    ensemble.servers[server].lags_until = world.now + length;
}

void ensemble_stall_commits(duration length)
{
    trace("commits stall");
    arrival(&ensemble.last_commit, length);
}

void ensemble_reset(void)
{
    memset(&ensemble, 0, sizeof ensemble);
    ensemble.deposed = NOBODY;
    ensemble.last = world_allocate(sizeof *ensemble.last);
    for (int i = 0; i < SERVERS; i++)
        ensemble.servers[i] = (struct server){.serving = true, .applied = ensemble.last};
    schedule(world.now + random_below(world.tick / 2), collect_reports, NULL);
    schedule(world.now, expire_sessions, NULL);
}
