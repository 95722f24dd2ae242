#include "workload.h"

#include "checker.h"
#include "core/payload.h"
#include "faults.h"

#include <utlist.h>

struct worker {
    int client;
    int turns_left;
};

struct lock locks[MAX_LOCKS];
int lock_count;
struct attempt *attempts;

static int workers_busy;
static bool crowd;
static int64_t long_holds; /* one in so many */

static struct lock choose_lock(int number)
{
    static const char *const paths[][MAX_LOCKS] = {{"/a", "/b/c"},
                                                   {"/a/leases", "/b/c/leases"},
                                                   {"/a/locks", "/b/c/locks"},
                                                   {"/a-__lock__", "/b/c-__lock__"}};
    static const enum dialect dialects[] = {DIALECT_CURATOR, DIALECT_CURATOR_RW,
                                            DIALECT_CURATOR_LATCH, DIALECT_CURATOR, DIALECT_KAZOO};
    enum recipe recipe = one_in(3) ? READ_WRITE : (enum recipe)random_below(RECIPES);
    struct rule rule = {.path = paths[recipe == SEMAPHORE][number],
                        .lock = paths[0][number],
                        .data = text_of("host=sim\n"),
                        .dialect = dialects[recipe],
                        .permits = recipe >= SEMAPHORE ? (uint16_t)(1 + random_below(3)) : 0,
                        .may_downgrade = recipe == READ_WRITE,
                        .own_data = recipe != ELECTION && !one_in(4)};
    struct rule gate = rule;
    gate.path = paths[recipe == SEMAPHORE ? 2 : 3][number];
    gate.is_gate = true;
    return (struct lock){.recipe = recipe, .gate = gate, .rule = rule};
}

void workload_reset(void)
{
    attempts = NULL;
    workers_busy = 0;
    crowd = one_in(300);
    long_holds = 2 + random_below(8);
    lock_count = crowd || one_in(2) ? 1 : MAX_LOCKS;
    for (int i = 0; i < MAX_LOCKS; i++)
        locks[i] = choose_lock(i);
}

const char *workload_observed_path(void)
{
    return locks[0].recipe == ELECTION ? locks[0].rule.path : NULL;
}

bool workload_is_done(void)
{
    return workers_busy == 0 && !attempts;
}

static duration some_time(void)
{
    switch (random_below(3)) {
    case 0:
        return 0;
    case 1:
        return random_below(8 * world.latency);
    default:
        return random_below(crowd ? 20 * MILLISECOND : 300 * MILLISECOND);
    }
}

static struct ticket *add_ticket(struct attempt *attempt, struct lock *lock,
                                 const struct rule *rule, enum access access)
{
    size_t index = attempt->claim.count++;
    attempt->locks[index] = lock;
    ticket_init(&attempt->tickets[index], &attempt->claim, rule, access);
    return &attempt->tickets[index];
}

static void add_lock(struct attempt *attempt, struct lock *lock)
{
    if (lock->recipe < SEMAPHORE) {
        bool shared = lock->recipe == READ_WRITE && one_in(2);
        add_ticket(attempt, lock, &lock->rule, shared ? ACCESS_SHARED : ACCESS_EXCLUSIVE);
        return;
    }
    struct ticket *gate = add_ticket(attempt, lock, &lock->gate, ACCESS_EXCLUSIVE);
    for (int64_t weight = one_in(3) ? 1 + random_below(lock->rule.permits) : 1; weight > 0;
         weight--)
        add_ticket(attempt, lock, &lock->rule, ACCESS_PERMIT)->gate = gate;
}

static void begin_turn(void *subject);

static void end_turn(struct attempt *attempt)
{
    if (attempt->worker)
        schedule(world.now + some_time(), begin_turn, attempt->worker);
    attempt->worker = NULL;
}

static void release(void *subject)
{
    struct attempt *attempt = subject;
    if (attempt->released || client_defers(attempt->client, release, attempt))
        return;
    attempt->released = true;
    if (attempt->finished || one_in(2))
        end_turn(attempt); /* without waiting for the delete */
    if (attempt->finished)
        return;
    trace("client %d releases", attempt->client->number);
    faults_maybe_strike(attempt->client);
    client_enter(attempt->client);
    claim_release(&attempt->claim);
    client_leave(attempt->client);
}

static void downgrade(void *subject)
{
    struct attempt *attempt = subject;
    if (attempt->finished || client_defers(attempt->client, downgrade, attempt))
        return;
    faults_maybe_strike(attempt->client);
    client_enter(attempt->client);
    if (attempt->claim.state == CLAIM_HELD) {
        trace("client %d downgrades", attempt->client->number);
        attempt->downgraded = true;
        claim_downgrade(&attempt->claim);
    }
    client_leave(attempt->client);
}

static void begin_turn(void *subject)
{
    struct worker *worker = subject;
    struct client *client = clients[worker->client];
    if (client_defers(client, begin_turn, worker))
        return;
    if (worker->turns_left-- == 0) {
        workers_busy--;
        return;
    }

    struct attempt *attempt = world_allocate(sizeof *attempt);
    attempt->worker = worker;
    attempt->client = client;
    attempt->timeout = crowd || !one_in(3) ? NEVER : some_time();
    attempt->claim.tickets = attempt->tickets;
    attempt->claim.max_hold = one_in(16) ? MILLISECOND + some_time() : NEVER;
    attempt->claim.grace = some_time();
    int first = (int)random_below(lock_count);
    for (int i = first; i < lock_count && (i == first || one_in(3)); i++)
        add_lock(attempt, &locks[i]);
    if (one_in(12))
        schedule(world.now + some_time(), release, attempt);

    trace("client %d acquires %s", client->number, attempt->tickets->rule->path);
    DL_APPEND(attempts, attempt);
    faults_maybe_strike(client);
    client_enter(client);
    if (claim_start(&client->session, &attempt->claim, attempt->timeout) != ZKL_OK)
        violation("progress: %s", attempt->claim.fault.detail);
    client_leave(client);
}

static void use_hold(struct attempt *attempt)
{
    bool lasting = !crowd && world.now < faults_end && one_in(long_holds);
    duration length = lasting ? random_below(2 * world.timeout) : some_time();
    const struct ticket *ticket = attempt->tickets;
    if (attempt->claim.count == 1 && ticket->name.may_downgrade && one_in(2))
        schedule(world.now + random_below(length + 1), downgrade, attempt);
    schedule(world.now + length, release, attempt);
}

void workload_on_notice(struct claim *claim, enum notice notice)
{
    struct attempt *attempt = CONTAINER_OF(claim, struct attempt, claim);
    trace("client %d has notice %d for %s %s", attempt->client->number, notice,
          attempt->tickets->rule->path, claim->fault.detail);
    checker_on_notice(attempt, notice);
    if (notice == NOTICE_GRANTED) {
        attempt->granted = true;
        use_hold(attempt);
    } else if (notice == NOTICE_FAILED || (notice == NOTICE_REVOKED && one_in(2))) {
        schedule(world.now, release, attempt);
    } else if (notice == NOTICE_LOST) {
        attempt->lost = true;
    } else if (notice == NOTICE_RELEASED) {
        end_turn(attempt);
    } else if (notice == NOTICE_FINISHED) {
        attempt->finished = true;
        DL_DELETE(attempts, attempt);
    }
}

void workload_start(void)
{
    for (int client = 0; client < client_count; client++) {
        for (int64_t count = crowd ? 40 : 1 + random_below(3); count > 0; count--) {
            struct worker *worker = world_allocate(sizeof *worker);
            *worker = (struct worker){client, crowd ? 2 : 2 + (int)random_below(5)};
            workers_busy++;
            schedule(world.now + some_time(), begin_turn, worker);
        }
    }
}
