/* The callers: each acquires, holds and releases, a few times, on locks that the seed chooses. */
#ifndef SIM_WORKLOAD_H
#define SIM_WORKLOAD_H

#include "client.h"
#include "core/claim.h"

#define MAX_LOCKS 2
#define MAX_TICKETS 8

enum recipe { MUTEX, READ_WRITE, ELECTION, SEMAPHORE, KAZOO_SEMAPHORE, RECIPES };

struct lock {
    enum recipe recipe;
    struct rule gate, rule;
    int64_t highest_token;
};

/* One acquire, as its caller and the checker see it. */
struct attempt {
    struct claim claim;
    struct ticket tickets[MAX_TICKETS];
    struct lock *locks[MAX_TICKETS];
    struct worker *worker;
    struct client *client;
    duration timeout;

    bool granted, lost, released, finished, downgraded;
    bool seen_uncertain;
    struct node_name place; /* the first ticket's latest node */
    instant robbed;         /* when an operator deleted a node of it */
    struct attempt *prev, *next;
};

extern struct lock locks[MAX_LOCKS];
extern int lock_count;

/* Those that the core has not finished. */
extern struct attempt *attempts;

/* Chooses the locks; then, once the clients are open, sets their callers going. */
void workload_reset(void);
void workload_start(void);

const char *workload_observed_path(void);
bool workload_is_done(void);
void workload_on_notice(struct claim *claim, enum notice notice);

#endif
