/* The promises, checked against the ensemble's true state. A breach ends the program. */
#ifndef SIM_CHECKER_H
#define SIM_CHECKER_H

#include "workload.h"

struct tally {
    uint64_t grants, losses, steps;
};

extern struct tally tally;

void checker_on_notice(struct attempt *attempt, enum notice notice);
void checker_before_step(const struct client *client);
void checker_after_step(const struct client *client);
void checker_on_write(const struct message *message, const struct reply *reply, int64_t session);
void checker_on_deletion(void);

/* An operator is about to delete the node, which voids the promises to its claim. */
void checker_on_robbery(const struct node *node);

bool checker_is_first(const struct node *node);

/* Names something that must go now that the work is done, or returns NULL. */
const char *checker_leftover(void);

#endif
