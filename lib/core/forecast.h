/* When to look at a fast queue again, so that the view is current by the time that our turn comes.
 *
 * The going of the node ahead admits us at once only if we know that nothing else is left. A mark
 * says so, but a brief hold ends before its mark can be read. A listing that reaches the server
 * during that hold says the same, and the pace of the last waits tells when that will be. A wrong
 * guess costs a listing or a round trip, never a wrong grant. */
#ifndef CORE_FORECAST_H
#define CORE_FORECAST_H

#include "core/agenda.h"
#include "core/view.h"

struct queue;

/* About the wait of a queue's first waiter. */
struct forecast {
    size_t turns; /* that were ahead when it began; 0 while nobody waits for a rival */
    instant began;
    instant viewed;   /* the latest listing since then */
    instant released; /* by our own holders */
    struct timer next_look;
};

/* The first waiter has `count` rivals in its way. Returns whether to list now. If it is too early
 * for that, the queue is woken when it is not. */
bool forecast_wants_listing(struct queue *queue, const struct rival *nearest, size_t count);

/* The wait is over, or what was known of it is. */
void forecast_end(struct queue *queue, bool admitted);

#endif
