/* Who holds and who waits, as an onlooker can tell from one lock's nodes. */
#include "api/listing.h"

#include <stdlib.h>
#include <string.h>

/* Neighbours in a sorted listing. */
struct span {
    struct listed_node *start;
    struct listed_node *end;
};

static int compare_numbers(int64_t left, int64_t right)
{
    return (left > right) - (left < right);
}

static int compare_nodes(const void *left_node, const void *right_node)
{
    const struct listed_node *left = left_node;
    const struct listed_node *right = right_node;
    int order = strcmp(left->entry.path, right->entry.path);
    if (order == 0)
        order = compare_numbers(left->part, right->part);
    if (order == 0)
        order = compare_numbers(left->name.sequence, right->name.sequence);
    return order != 0 ? order : compare_numbers(left->stat.czxid, right->stat.czxid);
}

static void set_role(struct listed_node *node, bool holds)
{
    node->entry.role = holds ? ZKL_ROLE_HOLDER : ZKL_ROLE_WAITER;
    if (!holds)
        node->entry.since_ms = 0;
}

/* Removes the leading nodes of `part` from `lock`. */
static struct span take_part(struct span *lock, enum part part)
{
    struct listed_node *start = lock->start;
    while (lock->start < lock->end && lock->start->part == part)
        lock->start++;
    return (struct span){start, lock->start};
}

static void rank_queue(struct span queue)
{
    /* Persistent nodes that end in ten digits do block a queue. Where nobody is queued, they are
     * only directories with numbers for names. */
    bool in_use = false;
    for (const struct listed_node *node = queue.start; node < queue.end; node++)
        in_use |= node->stat.owner != 0 || node->name.dialect != DIALECT_UNKNOWN;

    bool readers_only = true;
    for (struct listed_node *node = queue.start; node < queue.end; node++) {
        readers_only &= node->entry.mode == ZKL_SHARED;
        set_role(node, node == queue.start || readers_only);
        node->hidden = !in_use;
    }
}

/* Our own nodes carry the limit. kazoo keeps it in the parent, and Curator keeps it nowhere. */
static unsigned find_limit(struct span semaphore)
{
    int64_t limit = 0;
    for (const struct listed_node *node = semaphore.start; node < semaphore.end; node++) {
        int64_t stated = node->part == PART_LIMIT ? text_to_number(text_of(node->entry.data))
                                                  : node->name.permits;
        if (stated > 0 && stated <= UINT32_MAX)
            limit = stated;
    }
    return (unsigned)limit;
}

/* The waiter at the head of the gate may have the newest lease already. But if that lease is
 * admitted, it may be an earlier caller's in the same session: only our own names can tell. */
static bool may_belong_to_gate(const struct listed_node *lease, struct span leases,
                               struct span gate)
{
    return lease + 1 == leases.end && gate.start < gate.end &&
           gate.start->stat.owner == lease->stat.owner &&
           gate.start->stat.czxid < lease->stat.czxid;
}

static bool belongs_to_gate(const struct listed_node *lease, struct span gate)
{
    return lease->name.ours && gate.start < gate.end &&
           gate.start->name.session == lease->name.session &&
           gate.start->name.serial == lease->name.serial;
}

static void rank_semaphore(struct span *lock)
{
    struct span parent = take_part(lock, PART_LIMIT);
    struct span leases = take_part(lock, PART_LEASE);
    struct span gate = take_part(lock, PART_GATE);
    unsigned limit = find_limit((struct span){parent.start, gate.end});

    for (struct listed_node *node = parent.start; node < gate.end; node++) {
        node->entry.permits = limit;
        node->hidden = node->part == PART_LIMIT || node->stat.owner == 0;
    }
    for (struct listed_node *lease = leases.start; lease < leases.end; lease++) {
        bool at_gate = may_belong_to_gate(lease, leases, gate);
        bool admitted = limit == 0 ? !at_gate : (size_t)(lease - leases.start) < limit;
        set_role(lease, admitted);
        if (belongs_to_gate(lease, gate) || (at_gate && !admitted))
            gate.start->hidden = true;
    }
    for (struct listed_node *node = gate.start; node < gate.end; node++)
        set_role(node, false);
}

static void drop_hidden(zkl_listing *listing)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->nodes[i].hidden)
            free(listing->nodes[i].strings);
        else
            listing->nodes[kept++] = listing->nodes[i];
    }
    listing->count = kept;
}

void listing_rank(zkl_listing *listing)
{
    if (listing->count == 0)
        return;
    qsort(listing->nodes, listing->count, sizeof *listing->nodes, compare_nodes);

    const struct listed_node *end = listing->nodes + listing->count;
    for (struct span lock = {.end = listing->nodes}; lock.end < end;) {
        lock.start = lock.end;
        while (lock.end < end && strcmp(lock.end->entry.path, lock.start->entry.path) == 0)
            lock.end++;
        rank_queue(take_part(&lock, PART_QUEUE));
        rank_semaphore(&lock);
    }
    drop_hidden(listing);
}
