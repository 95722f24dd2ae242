/* Everybody on a path must be playing the same game: the same dialect, and the same limit. */
#ifndef CORE_TERMS_H
#define CORE_TERMS_H

#include "core/queue.h"

#define LIMIT_SIZE sizeof "65535"

/* Whether the view shows a contender that does not agree with the ticket. Sets `fault` if so. */
bool terms_conflict(const struct ticket *ticket, struct fault *fault);

/* A semaphore leaves signs outside the queue too. Returns false while those are being read; if
 * they disagree, the queue's waiters fail. */
bool terms_are_checked(const struct ticket *ticket);

void terms_limits_differ(struct fault *fault, const struct rule *rule, unsigned theirs);

/* The limit as kazoo stores it. */
struct bytes terms_limit_text(unsigned permits, char out[LIMIT_SIZE]);

#endif
