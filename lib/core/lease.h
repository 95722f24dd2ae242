/* Until when the session is certain to live.
 *
 * Being connected proves nothing: a follower that has lost its leader goes on answering while the
 * leader expires the session. The proof has three steps, all on one connection:
 *
 *   1. Any request, sent at time s, is answered. The server has noted that the session is active.
 *   2. A follower reports such notes every half tick, which is at most T/4. So a sync or a write
 *      that is sent later than that, and answered, has followed the report to the leader.
 *   3. The quorum answers a write sent after that. So that leader still led, and any later one
 *      starts the session's timeout afresh. The session lives until s + T.
 *
 * A handshake reaches the leader by itself, and so stands for the first two steps. */
#ifndef CORE_LEASE_H
#define CORE_LEASE_H

#include "core/instant.h"

#include <stdbool.h>
#include <stddef.h>

#define LEASE_SAMPLES 16

/* How far a request got, judged by its reply. */
enum reach { REACHED_SERVER, REACHED_LEADER, REACHED_QUORUM };

/* Taken when a request is sent: what its reply will show. */
struct stamp {
    instant sent;
    instant reported;
    instant delivered;
};

struct lease {
    duration timeout; /* T */
    instant until;    /* 0 if nothing is proven */

    /* Values of s that have passed step 1, and that are waiting out the report. */
    struct {
        instant sent, answered;
    } samples[LEASE_SAMPLES];
    size_t oldest, count;

    instant reported;  /* the latest s whose report is on its way to the leader */
    instant delivered; /* the latest s that has passed step 2 */
};

/* The session has a new connection, whose handshake was sent no earlier than `began`. */
void lease_connected(struct lease *lease, instant began, duration timeout);

struct stamp lease_stamp(struct lease *lease, instant now);
void lease_answered(struct lease *lease, const struct stamp *stamp, enum reach reach, instant now);

/* How far `until` could be taken by requests sent from `now` on, without further waiting. */
instant lease_prospect(struct lease *lease, instant now);

#endif
