/* The end of a parent's sequence numbers.
 *
 * Nodes made from then on have no order, so they are deleted at once. Those with good numbers take
 * their turns; then the empty parent is deleted, if we made it, and a new one counts from 0. */
#ifndef CORE_RENEWAL_H
#define CORE_RENEWAL_H

#include "core/queue.h"

/* Our create made the node `name`, whose number is spent. */
void renewal_begin(struct queue *queue, const char *name);
void renewal_advance(struct queue *queue);
void renewal_end(struct queue *queue);

#endif
