/* A semaphore's gate: the mutex that its waiters pass, in order, to make their leases. */
#ifndef CORE_GATE_H
#define CORE_GATE_H

#include "core/ticket.h"

/* Gives the gate back as soon as `lease` allows. */
void gate_leave_if_through(struct ticket *lease);

/* A lease is made only behind the gate: Curator's waiter there counts every lease, and would wait
 * for one that waits for it. If this lease may not be made now, its claim starts over, or is woken
 * when more is known. */
bool gate_lets_through(struct ticket *lease);

/* Whether a gate that was left early must keep its node, because the connection ended and the
 * lease's create may have been lost along with the gate's delete. */
bool gate_is_needed(const struct ticket *gate);

/* A try is blocked at `ticket`. Whoever is in a gate may be only passing through, so there the try
 * goes on waiting, briefly, for as long as a permit is free. */
bool gate_keeps_try_waiting(struct ticket *ticket);

#endif
