/* The servers' addresses. Names are looked up in the background and the last good answer is kept,
 * so that slow or failing DNS never stands between a session and its reconnection. */
#ifndef RUNTIME_RESOLVER_H
#define RUNTIME_RESOLVER_H

#include "core/ensemble.h"
#include "zk/link.h"

struct resolver;

struct resolver *resolver_new(const struct ensemble *ensemble);

/* A lookup that hangs keeps its thread, and frees the rest when it returns. */
void resolver_free(struct resolver *resolver);

/* Starts looking the names up again, unless that was done just now. */
void resolver_refresh(struct resolver *resolver);

/* Whether every name has had its first answer, good or bad. */
bool resolver_is_complete(struct resolver *resolver);

/* Puts the next address in turn, and its host, in `plan`, and returns how many there are. If there
 * is none, it waits a moment for one, then returns 0 and says why. */
size_t resolver_next(struct resolver *resolver, struct link_plan *plan, struct fault *fault);

#endif
