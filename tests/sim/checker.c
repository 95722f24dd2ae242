#include "checker.h"

#include "core/queue.h"

#include <string.h>
#include <utlist.h>

/* A request and its reply, or a commit and its notification, pass at most this many links. */
#define LINKS_IN_A_ROUND_TRIP INT64_C(5)

struct tally tally;

/* What zkl_check() would say at this moment, also while the process is paused. */
static bool is_certain(const struct attempt *attempt)
{
    const struct claim *claim = &attempt->claim;
    instant now = client_clock(attempt->client);
    return attempt->granted && !attempt->lost && !attempt->released &&
           now < attempt->client->session.lease.until &&
           now < after(claim->granted, claim->max_hold);
}

static bool belongs_to(const struct node *node, const struct ticket *ticket)
{
    struct node_name name;
    if (ticket->lane == LANE_NONE || ticket->node == NODE_NONE ||
        (uint64_t)node->stat.owner != ticket->name.session || !node_is_in(node, ticket->rule->path))
        return false;
    name_parse(node->name, &name);
    return name.serial == ticket->name.serial;
}

static const struct node *node_of(const struct ticket *ticket)
{
    const struct node *node;
    DL_FOREACH2 (tree_alive(), node, next_alive) {
        if (belongs_to(node, ticket))
            break;
    }
    return node;
}

static int32_t number_of(const struct node *node)
{
    struct node_name name;
    name_parse(node->name, &name);
    return name.sequence;
}

bool checker_is_first(const struct node *node)
{
    const char *directory = world_copy(node->path, node->directory);
    const struct node *other;
    DL_FOREACH2 (tree_alive(), other, next_alive) {
        if (other != node && node_is_in(other, directory) && number_of(other) <= number_of(node))
            return false;
    }
    return true;
}

void checker_on_robbery(const struct node *node)
{
    struct attempt *attempt;
    DL_FOREACH (attempts, attempt) {
        for (size_t i = 0; i < attempt->claim.count; i++) {
            if (!belongs_to(node, &attempt->tickets[i]))
                continue;
            attempt->client->robbed = true;
            if (attempt->tickets[i].lane != LANE_LEAVING)
                attempt->robbed = world.now;
        }
    }
}

/* Told first: no node goes while its holder is still certain. */
void checker_on_deletion(void)
{
    const struct attempt *attempt;
    DL_FOREACH (attempts, attempt) {
        for (size_t i = 0; !attempt->robbed && is_certain(attempt) && i < attempt->claim.count;
             i++) {
            const struct ticket *ticket = &attempt->tickets[i];
            if (!ticket->rule->is_gate && !node_of(ticket))
                violation("told first: client %d is certain of %s, and its node is gone",
                          attempt->client->number, ticket->rule->path);
        }
    }
}

static bool has_been_robbed(int64_t session)
{
    for (int i = 0; i < client_count; i++) {
        if (clients[i]->session_id == session)
            return clients[i]->robbed;
    }
    return true;
}

/* Curator's waiter would wait for ever for a lease that was made behind its back. */
static void check_gate(const char *lease, int64_t session)
{
    const struct node *made = tree_find(lease, LATEST);
    for (int i = 0; i < lock_count; i++) {
        if (locks[i].recipe < SEMAPHORE || !node_is_in(made, locks[i].rule.path))
            continue;
        const struct node *node;
        DL_FOREACH2 (tree_alive(), node, next_alive) {
            if (node->stat.owner == session && node_is_in(node, locks[i].gate.path))
                return;
        }
        if (!has_been_robbed(session))
            violation("order: the lease %s was made outside the gate", lease);
    }
}

void checker_on_write(const struct message *message, const struct reply *reply, int64_t session)
{
    if (reply->status == STATUS_OK && message->operation == OP_DELETE)
        checker_on_deletion();
    if (reply->status == STATUS_OK && message->operation == OP_CREATE && reply->stat.owner != 0)
        check_gate(reply->path, session);
}

/* Grants -------------------------------------------------------------------------------------- */

static bool is_shared(const struct attempt *attempt, const struct ticket *ticket)
{
    return ticket->access == ACCESS_SHARED || attempt->downgraded;
}

static bool counts_against(const struct attempt *attempt, const struct ticket *ticket,
                           const struct attempt *other, const struct ticket *theirs)
{
    return theirs != ticket && theirs->rule == ticket->rule && !other->robbed &&
           !(is_shared(attempt, ticket) && is_shared(other, theirs));
}

static bool waits_ahead(const struct ticket *theirs, const struct ticket *ticket)
{
    if (theirs->claim->state != CLAIM_WAITING || theirs->claim->starting_over ||
        (theirs->lane != LANE_WAITING && theirs->lane != LANE_ADMITTED))
        return false;
    const struct node *node = node_of(theirs);
    return node && node->stat.czxid < ticket->token;
}

static void check_rivals(const struct attempt *attempt, const struct ticket *ticket)
{
    size_t holders = 0;
    size_t ahead = 0;
    const struct attempt *other;
    DL_FOREACH (attempts, other) {
        for (size_t i = 0; i < other->claim.count; i++) {
            const struct ticket *theirs = &other->tickets[i];
            if (!counts_against(attempt, ticket, other, theirs))
                continue;
            holders += other == attempt || is_certain(other);
            ahead +=
                is_certain(other) ? theirs->token < ticket->token : waits_ahead(theirs, ticket);
        }
    }
    size_t limit = ticket->rule->permits ? ticket->rule->permits : 1;
    if (holders >= limit)
        violation("exclusion: %s has %zu holders", ticket->rule->path, holders + 1);
    if (ahead >= limit)
        violation("order: a grant on %s overtakes a waiter", ticket->rule->path);
}

static void check_peers(const struct ticket *ticket)
{
    const struct node *node;
    DL_FOREACH2 (tree_alive(), node, next_alive) {
        if (node->name[0] == 'p' && node_is_in(node, ticket->rule->path) &&
            number_of(node) <= ticket->name.sequence &&
            !(ticket->access == ACCESS_SHARED && strstr(node->name, "__READ__")))
            violation("exclusion: a grant passes the peer %s", node->path);
    }
}

static void check_token(struct lock *lock, const struct ticket *ticket)
{
    if (ticket->access == ACCESS_EXCLUSIVE && ticket->token <= lock->highest_token)
        violation("tokens: %d follows %d on %s", (int)ticket->token, (int)lock->highest_token,
                  ticket->rule->path);
    lock->highest_token = later(lock->highest_token, ticket->token);
}

/* A deletion may cross a reply on the wire, and a handover goes on trust. Nothing else excuses a
 * grant without a node. */
static void check_robbed_grant(const struct attempt *attempt)
{
    const struct ticket *ticket = attempt->tickets;
    if (world.weather == WEATHER_CALM && attempt->claim.count == 1 &&
        ticket->queue->handover != ticket->session->step &&
        world.now - attempt->robbed > 2 * LINKS_IN_A_ROUND_TRIP * world.latency)
        violation("exclusion: client %d is granted long after its node was deleted",
                  attempt->client->number);
}

static void check_grant(struct attempt *attempt)
{
    bool whole = true;
    for (size_t i = 0; i < attempt->claim.count; i++)
        whole &= attempt->tickets[i].rule->is_gate || node_of(&attempt->tickets[i]);
    if (!whole && !attempt->robbed)
        violation("exclusion: client %d is granted without a node", attempt->client->number);
    if (!whole) {
        check_robbed_grant(attempt);
        return;
    }

    attempt->robbed = 0; /* it has queued again since */
    for (size_t i = 0; i < attempt->claim.count; i++) {
        const struct ticket *ticket = &attempt->tickets[i];
        if (ticket->rule->is_gate)
            continue;
        check_rivals(attempt, ticket);
        check_peers(ticket);
        check_token(attempt->locks[i], ticket);
    }
}

static void check_failure(const struct attempt *attempt)
{
    const struct fault *fault = &attempt->claim.fault;
    bool timed = attempt->timeout != NEVER;
    bool stormy = world.weather == WEATHER_STORMY;
    if (fault->code == ZKL_ECANCELED || (timed && fault->code == ZKL_EBUSY) ||
        (timed && fault->code == ZKL_EUNAVAILABLE &&
         (world.weather != WEATHER_CALM || !attempt->client->session.connected)) ||
        (stormy && (fault->code == ZKL_ECLOSED || fault->code == ZKL_ENOMEM)))
        return;
    violation("progress: %s", fault->detail);
}

static void check_loss(const struct attempt *attempt)
{
    const struct claim *claim = &attempt->claim;
    bool timed_out = claim->session->now >= after(claim->granted, claim->max_hold);
    if (world.weather != WEATHER_STORMY && !attempt->robbed && !timed_out)
        violation("riding out: %s", claim->fault.detail);
    if (strstr(claim->fault.detail, "deleted") && !attempt->client->robbed)
        violation("riding out: it is untrue that client %d %s", attempt->client->number,
                  claim->fault.detail);
}

static bool was_made_for(const struct node *node, const struct ticket *ticket)
{
    struct node_name name;
    name_parse(node->name, &name);
    return name.ours && name.session == ticket->name.session &&
           name.serial == ticket->name.serial && name.sequence != SEQUENCE_SPENT;
}

/* Released means released. A node with a spent number stands in nobody's way, and may go later. */
static void check_release(const struct attempt *attempt)
{
    const struct node *node;
    for (size_t i = 0; attempt->claim.release_result == ZKL_OK && i < attempt->claim.count; i++) {
        DL_FOREACH2 (tree_alive(), node, next_alive) {
            if (was_made_for(node, &attempt->tickets[i]))
                violation("leftovers: %s outlives its release", node->path);
        }
    }
}

void checker_on_notice(struct attempt *attempt, enum notice notice)
{
    tally.grants += notice == NOTICE_GRANTED;
    tally.losses += notice == NOTICE_LOST;
    if (notice == NOTICE_GRANTED)
        check_grant(attempt);
    else if (notice == NOTICE_FAILED)
        check_failure(attempt);
    else if (notice == NOTICE_LOST)
        check_loss(attempt);
    else if (notice == NOTICE_RELEASED)
        check_release(attempt);
}

/* Only a step can make a hold certain, so what is true of all holds at the grant stays true if no
 * step revives one. */
void checker_before_step(const struct client *client)
{
    struct attempt *attempt;
    DL_FOREACH (attempts, attempt) {
        if (attempt->client == client && attempt->granted && !is_certain(attempt))
            attempt->seen_uncertain = true;
    }
}

/* A waiter goes to the back of the queue only if its node was taken from it, or if its first
 * lease would keep a parent with no more numbers from being made anew. */
static void check_place(struct attempt *attempt)
{
    const struct ticket *first = attempt->tickets;
    if (attempt->claim.state != CLAIM_WAITING || first->node != NODE_PRESENT)
        return;
    bool excused = attempt->client->robbed || (world.numbers_ran_out && attempt->claim.count > 2);
    if (attempt->place.session == first->name.session &&
        attempt->place.serial != first->name.serial && !excused)
        violation("order: client %d has given up its place in %s", attempt->client->number,
                  first->rule->path);
    attempt->place = first->name;
}

void checker_after_step(const struct client *client)
{
    struct attempt *attempt;
    tally.steps++;
    DL_FOREACH (attempts, attempt) {
        check_place(attempt);
        if (attempt->client != client || !attempt->granted || attempt->lost || attempt->released)
            continue;
        if (attempt->seen_uncertain || !is_certain(attempt))
            violation("told first: client %d's check failed, and no loss was raised",
                      client->number);
        instant known =
            attempt->robbed + 250 * MILLISECOND + 2 * LINKS_IN_A_ROUND_TRIP * world.latency;
        if (world.weather == WEATHER_CALM && attempt->robbed && world.now > known &&
            !(attempt->downgraded && node_of(attempt->tickets)))
            violation("told first: client %d has not noticed a forced deletion", client->number);
    }
}

const char *checker_leftover(void)
{
    const struct node *node;
    DL_FOREACH2 (tree_alive(), node, next_alive) {
        if (node->stat.owner != 0)
            return node->path;
    }
    for (int i = 0; i < client_count; i++) {
        const struct session *session = &clients[i]->session;
        if (session->queues || session->reserved || session->holds || session->waiters)
            return "a queue, or the count of a claim";
    }
    const struct lookout *lookout = &clients[0]->lookout;
    if (lookout->session && lookout->token != 0)
        return "an observer's leader";
    return ensemble_watch_count() != (lookout->session ? 1U : 0U) ? "a watch" : NULL;
}
