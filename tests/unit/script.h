/* Drives one session by hand, so that a test reads as a trace of the protocol.
 *
 * The lock is /p. Nodes are written short: "a" for the session's first, "b" for its second, and
 * "R" for a zklock rival's, then ".7" for the number; so "list a.7 R.5". "W" is a rival that may
 * downgrade, and "S" its read node. Each call is one step, and returns what came out of it. */
#ifndef UNIT_SCRIPT_H
#define UNIT_SCRIPT_H

#include "core/claim.h"

void script_start(void);
void script_stop(void);

/* For every claim of the script; by default they are exclusive, with data of our own. */
void use_callers_data(void);
void use_shared_access(void);

const char *acquire(int claim, duration timeout);
const char *release(int claim);
const char *pass(duration time);
const char *disconnect(void);
const char *reconnect(void);
const char *event(enum change change, const char *node);

/* Replies to the oldest request. */
const char *answer(enum status status);
const char *created(const char *node, int64_t czxid);
const char *got_rewritten(const char *data, int64_t czxid);
const char *listed(const char *nodes);
const char *got(const char *data, int64_t czxid);

#endif
