/* What a queue's first waiter watches: the nearest rival in its way and, once that is the last, its
 * own node and the read node that the rival may leave. The rival's going then admits it with no
 * further request. */
#ifndef CORE_VIGIL_H
#define CORE_VIGIL_H

#include "core/queue.h"

void vigil_init(struct queue *queue);

/* The first waiter has `count` rivals in its way. */
void vigil_keep(struct ticket *ticket, const struct rival *nearest, size_t count);
void vigil_end(struct queue *queue);

/* Nothing is in the first waiter's way, but its own node may have been deleted. */
void vigil_vouch_for(struct ticket *ticket);

#endif
