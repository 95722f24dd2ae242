/* One acquisition, from the call to the last delete: tickets that are taken one after another.
 *
 * A lock is one ticket. A semaphore is a gate, which is given back, and then a lease for each
 * permit. A set is its members' tickets in the order of their paths. */
#ifndef CORE_CLAIM_H
#define CORE_CLAIM_H

#include "core/session.h"
#include "core/ticket.h"

enum claim_state {
    CLAIM_WAITING,
    CLAIM_HELD,
    CLAIM_LOST,   /* the nodes stay, since the holder may still be stopping its work */
    CLAIM_ENDING, /* failed or released; the nodes are being deleted */
    CLAIM_FINISHED
};

struct claim {
    /* Set by the owner, before claim_start(). */
    struct ticket *tickets;
    size_t count;
    duration max_hold; /* or NEVER */
    duration grace;

    struct session *session;
    enum claim_state state;
    uint64_t number; /* in the order of the calls */
    size_t cursor;   /* the tickets before it have been admitted */
    size_t leaving;  /* while it withdraws: the tickets from here on have gone */
    size_t reserved;
    instant started, granted;
    struct fault fault; /* written once */
    int release_result;

    bool trying; /* it waits for the server, but for no other contender */
    bool starting_over;
    bool has_waited; /* for another contender, ever */
    bool queued;     /* the same, since it last started over */
    bool suspect, revoked, releasing;

    struct task task;
    struct timer deadline;
    struct timer recount;
    struct claim *prev, *next;
};

/* On an error the core keeps nothing, and `fault` is set. A timeout of 0 is a try. */
int claim_start(struct session *session, struct claim *claim, duration timeout);

void claim_cancel(struct claim *claim);

/* Also cancels. NOTICE_RELEASED follows, unless the claim has finished already. */
void claim_release(struct claim *claim);

/* For a held claim of one exclusive ticket that may downgrade. */
void claim_downgrade(struct claim *claim);

/* For the session. */
void claim_lose(struct claim *claim, const char *because);
void claim_set_suspect(struct claim *claim, bool suspect);
void claim_refused(struct claim *claim, const struct fault *fault);
void claim_close(struct claim *claim);

/* For its tickets. None of these moves a ticket: that is left to the claim's task. */
void claim_wake(struct claim *claim);
void claim_fail(struct claim *claim, const struct fault *fault);
void claim_fail_busy(struct claim *claim);
bool claim_will_wait(struct claim *claim, struct ticket *blocked);
void claim_node_lost(struct claim *claim, const struct ticket *ticket, const char *how);
void claim_delete_refused(struct claim *claim, const struct ticket *ticket,
                          const struct reply *reply);
void claim_revoked(struct claim *claim);

#endif
