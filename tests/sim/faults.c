#include "faults.h"

#include "checker.h"
#include "core/payload.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>
#include <utlist.h>

instant faults_end;

/* Each run has its own mix, so that rare orders of a few kinds are not drowned by the rest. */
static unsigned enabled;

static struct client *any_client(void)
{
    return clients[random_below(client_count)];
}

static duration any_length(void)
{
    return random_below(one_in(2) ? 2 * world.timeout : world.timeout / 4);
}

static struct node *any_contender(void)
{
    struct node *chosen = NULL;
    struct node *node;
    int64_t seen = 0;
    DL_FOREACH2 (tree_alive(), node, next_alive) {
        if (node->stat.owner != 0 && one_in(++seen))
            chosen = node;
    }
    return chosen;
}

/* The network and the servers ----------------------------------------------------------------- */

static void on_drop(void *connection)
{
    ensemble_drop(connection);
}

static void drop_soon(struct client *client)
{
    if (client->connection)
        schedule(world.now + random_below(6 * world.latency), on_drop, client->connection);
}

static void lose_replies(struct client *client)
{
    if (client->connection)
        client->connection->loses_replies = true;
}

static void lose_requests(struct client *client)
{
    if (client->connection)
        client->connection->loses_requests = true;
}

static void delay(struct client *client)
{
    struct connection *connection = client->connection;
    if (connection)
        arrival(one_in(2) ? &connection->last_request : &connection->last_reply, any_length());
}

static void cut_off_client(struct client *client)
{
    lose_requests(client);
    lose_replies(client);
    client->cut_off_until = world.now + any_length();
}

static void commit_late(struct client *client)
{
    ensemble_stall_commits(any_length() / 4);
    drop_soon(client);
}

static void cut_off_server(struct client *client)
{
    ensemble_cut_off(client->connection ? client->connection->server : 0, any_length());
    if (one_in(2))
        client->cut_off_until = world.now + 2 * world.timeout;
}

/* The client finds its way back to a leader that has been replaced, and to no other. */
static void on_stranded(void *subject)
{
    struct client *client = subject;
    client->cut_off_until = world.now + 2 * world.timeout;
}

static void depose_leader(struct client *client)
{
    int server = (int)random_below(SERVERS);
    ensemble_cut_off(server, 2 * world.timeout);
    client->next_server = server;
    client->cut_off_until = world.now + world.timeout / 4;
    drop_soon(client);
    schedule(world.now + world.timeout * 3 / 4, on_stranded, client);
}

static void lag(struct client *client)
{
    ensemble_lag((int)random_below(SERVERS), any_length() / 2);
    drop_soon(client);
}

static void elect(struct client *client)
{
    (void)client;
    ensemble_elect(any_length() / 2);
}

/* The process --------------------------------------------------------------------------------- */

static void on_pause(void *subject)
{
    struct client *client = subject;
    trace("client %d is paused", client->number);
    client->paused_until = later(client->paused_until, world.now + any_length());
}

static void pause_soon(struct client *client)
{
    schedule(world.now + random_below(6 * world.latency), on_pause, client);
}

static void on_restart(void *subject)
{
    struct client *client = subject;
    if (client->closed || client_defers(client, on_restart, client))
        return;
    client_close(client);
    clients[client->number] = client_open(client->number);
}

static void restart_soon(struct client *client)
{
    schedule(world.now + random_below(6 * world.latency), on_restart, client);
}

static void on_memory_back(void *unused)
{
    (void)unused;
    world.allocation_failures = 0;
}

static void run_out_of_memory(struct client *client)
{
    (void)client;
    world.allocation_failures = 20 + (unsigned)random_below(200);
    schedule(world.now + any_length() / 4, on_memory_back, NULL);
}

/* Other people -------------------------------------------------------------------------------- */

static void delete_node(const char *path)
{
    ensemble_write(&(struct message){.operation = OP_DELETE, .path = path, .version = ANY_VERSION});
}

static void delete_by_force(struct client *client)
{
    (void)client;
    const struct node *node = any_contender();
    if (!node)
        return;
    trace("an operator deletes %s", node->path);
    checker_on_robbery(node);
    delete_node(node->path);
}

static void change_data(struct client *client)
{
    static const char *const texts[] = {PAYLOAD_REVOKE, "", "host=sim\nheld=1\n"};
    (void)client;
    const struct node *node = any_contender();
    if (node)
        ensemble_write(&(struct message){.operation = OP_SET,
                                         .path = node->path,
                                         .data = text_of(texts[random_below(3)]),
                                         .version = ANY_VERSION});
}

static void on_peer_leaves(void *path)
{
    delete_node(path);
}

/* As Curator does it: a read node at the writer's place, and then the write node goes. */
static void on_peer_moves(void *subject)
{
    char *path = subject;
    const char *infix = strstr(path, "__WRIT__");
    const struct node *node = tree_find(path, LATEST);
    if (infix && node && checker_is_first(node)) {
        char *heir = world_copy(path, strlen(path));
        memcpy(heir + (infix - path), "__READ__", strlen("__READ__")); /* NOLINT: within a name */
        ensemble_write(
            &(struct message){.operation = OP_CREATE, .path = heir, .kind = KIND_EPHEMERAL});
        schedule(world.now + random_below(100 * MILLISECOND), on_peer_leaves, heir);
    }
    delete_node(path);
}

static void add_peer(struct client *client)
{
    static const char *const infixes[] = {"lock-", "__WRIT__", "latch-", "lock-", "__lock__"};
    (void)client;
    const struct lock *lock = &locks[random_below(lock_count)];
    char path[128];
    int size = snprintf(
        path, sizeof path, "%s/peer%d-%s",
        lock->recipe >= SEMAPHORE ? lock->gate.path : lock->rule.path, (int)random_below(1000),
        lock->recipe == READ_WRITE && one_in(3) ? "__READ__" : infixes[lock->recipe]);
    struct reply reply = ensemble_write(&(struct message){
        .operation = OP_CREATE, .path = world_copy(path, (size_t)size), .kind = KIND_SEQUENTIAL});
    if (reply.status == STATUS_OK)
        schedule(world.now + random_below(400 * MILLISECOND), on_peer_moves, (char *)reply.path);
}

/* A nested lock whose key has ten digits looks like a contender, with a number never given out. */
static void add_decoy(struct client *client)
{
    (void)client;
    const struct lock *lock = &locks[random_below(lock_count)];
    const struct node *parent = tree_find(lock->rule.path, LATEST);
    if (!parent || parent->counter > INT32_MAX - 8)
        return;
    char path[128];
    int size = snprintf(path, sizeof path, "%s/%010d", parent->path,
                        parent->counter + 1 + (int)random_below(4));
    char *copy = world_copy(path, (size_t)size);
    ensemble_write(&(struct message){.operation = OP_CREATE, .path = copy});
    schedule(world.now + random_below(300 * MILLISECOND), on_peer_leaves, copy);
}

/* The schedule -------------------------------------------------------------------------------- */

static void (*const faults[])(struct client *client) = {
    add_peer,         add_decoy,      change_data,   delete_by_force,
    drop_soon,        lose_replies,   lose_requests, delay,
    commit_late,      cut_off_client, lag,           elect,
    cut_off_server,   depose_leader,  pause_soon,    restart_soon,
    run_out_of_memory};

#define FAULT_COUNT (int)(sizeof faults / sizeof *faults)
#define HARMLESS_FAULTS 3 /* the first ones */
#define CALM_FAULTS 4

static void strike(struct client *client)
{
    int64_t fault = random_below(FAULT_COUNT);
    while (!(enabled & 1U << fault))
        fault = (fault + 1) % FAULT_COUNT;
    faults[fault](client);
}

void faults_maybe_strike(struct client *client)
{
    if (world.now < faults_end && one_in(10))
        strike(client);
}

static void on_fault_due(void *unused)
{
    if (world.now >= faults_end)
        return;
    strike(any_client());
    schedule(world.now + random_below(world.timeout), on_fault_due, unused);
}

/* With the time that the client takes to reconnect, each stays under T/3. */
static void on_ordinary_outage(void *unused)
{
    struct client *client = any_client();
    if (world.now >= faults_end)
        return;
    if (one_in(2))
        ensemble_elect(random_below(world.timeout * 3 / 10));
    else
        (one_in(2) ? lose_requests : drop_soon)(client);
    schedule(world.now + world.timeout / 2 + random_below(world.timeout), on_ordinary_outage,
             unused);
}

void faults_start(void)
{
    int kinds = world.weather == WEATHER_STORMY ? FAULT_COUNT
                : world.weather == WEATHER_CALM ? CALM_FAULTS
                                                : HARMLESS_FAULTS;
    enabled = 0;
    for (int64_t count = 1 + random_below(6); count > 0; count--)
        enabled |= 1U << random_below(kinds);
    faults_end = world.now + 3 * world.timeout;
    schedule(world.now + random_below(world.timeout), on_fault_due, NULL);
    if (world.weather == WEATHER_ORDINARY)
        schedule(world.now + random_below(world.timeout), on_ordinary_outage, NULL);
}
