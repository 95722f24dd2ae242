/* A semaphore's gate: the mutex that its waiters pass, in order, to make their leases.
 *
 * A lease is made only behind the gate: Curator's waiter there counts every lease, and would wait
 * for one that waits for it. */
#ifndef CORE_GATE_H
#define CORE_GATE_H

#include "core/ticket.h"

/* Gives the gate back once the last of its leases is admitted. */
void gate_leave_if_through(struct ticket *lease);

/* A try is blocked at `ticket`. Whoever is in a gate may be only passing through, so there the try
 * goes on waiting, briefly, for as long as a permit is free. */
bool gate_keeps_try_waiting(struct ticket *ticket);

#endif
