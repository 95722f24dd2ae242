/* The grant rule, and the requests that it needs in order to decide.
 *
 * Only the first waiter of a queue is ever judged: whatever blocks it blocks all behind it. So a
 * session has one watch on a path, and one listing serves all its waiters, however many they are.
 */
#ifndef CORE_ADMISSION_H
#define CORE_ADMISSION_H

#include "core/queue.h"

/* Sends the creates that are due, admits whom it can, and waits for the right thing. */
void admission_advance(struct queue *queue);

#endif
