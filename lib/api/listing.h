/* A listing is made in two steps: a survey reads the nodes, and a ranking finds who holds. */
#ifndef API_LISTING_H
#define API_LISTING_H

#include "core/message.h"
#include "core/name.h"

#include <zklock.h>

/* What a node is to its lock, in the order of a listing. */
enum part {
    PART_QUEUE,  /* a contender for a mutex or a read-write lock */
    PART_LIMIT,  /* the parent of kazoo's leases, whose data is their limit */
    PART_LEASE,  /* a semaphore's permit, held or wanted */
    PART_GATE,   /* a contender for the mutex in front of a semaphore */
    PART_RECORD, /* of a run */
};

struct listed_node {
    zkl_entry entry;
    const char *path; /* the node's own, with the chroot */
    enum part part;
    struct node_name name;
    struct node_stat stat;
    bool hidden;   /* the ranking leaves it out */
    char *strings; /* owns all that the members point to */
};

struct zkl_listing {
    struct listed_node *nodes;
    size_t count;
    size_t capacity;
};

/* Adds the nodes of the lock at `path`, which is clean, in no order and with no role. */
int listing_survey(zkl_listing *listing, zkl_client *client, const char *path, bool recursive);

/* Adds a node that has been read. The first `lock_size` bytes of `path` are its lock's, and the
 * first `chroot_size` of those the chroot. */
int listing_add(zkl_listing *listing, const char *path, size_t chroot_size, size_t lock_size,
                enum part part, const struct reply *reply);

/* Puts the nodes in order, gives each its role, and drops those that stand for no contender. */
void listing_rank(zkl_listing *listing);

#endif
