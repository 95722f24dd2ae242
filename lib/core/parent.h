/* Making the node that a queue lives in, and its ancestors. */
#ifndef CORE_PARENT_H
#define CORE_PARENT_H

#include "core/queue.h"

/* Sends, ahead of a ticket's create, those of the parents that are or may be missing. Returns
 * whether the parent is expected to be new. */
bool parent_prepare(struct queue *queue, const struct rule *rule);

/* A ticket's create found no parent. Sets `fault` if it cannot be made. */
void parent_was_missing(struct queue *queue, struct fault *fault);

#endif
