/* This session's tickets on one path, and what it knows of everybody else's. A queue exists only
 * while it has something to do, and for a moment after. */
#ifndef CORE_QUEUE_H
#define CORE_QUEUE_H

#include "core/forecast.h"
#include "core/hash.h"
#include "core/session.h"
#include "core/ticket.h"

/* Beyond this many nodes listings are rationed, so that the work does not grow as a square. */
#define SHORT_QUEUE 64

enum recovery { RECOVERY_NONE, RECOVERY_DUE, RECOVERY_ASKING };
enum renewal { RENEWAL_NONE, RENEWAL_DUE, RENEWAL_ASKING, RENEWAL_PAUSED };
enum terms { TERMS_UNCHECKED, TERMS_ASKING, TERMS_AGREED };

struct queue {
    struct session *session;
    struct task task;
    uint16_t permits;
    bool unnumbered; /* kazoo's leases */

    struct ticket *lanes[LANE_NONE];
    size_t sizes[LANE_NONE];
    size_t writers[LANE_NONE];
    struct ticket *unjudged; /* the first waiter that has not been told that it is blocked */

    /* Numbers compare only within one life of the parent, which may end whenever we have no node
     * in it. So a view with rivals is forgotten then, with the listings that were asked for in its
     * epoch. An empty one is kept, and counts again if the next node proves the parent the same. */
    size_t live; /* tickets whose create is sent and whose delete is not */
    struct view view;
    uint32_t epoch;
    uint32_t edition;    /* of the view's array */
    int64_t parent_seen; /* a zxid at or after which the parent had a node of ours */
    unsigned streak;     /* of our nodes that came right after the last */
    bool revisited;
    struct timer linger;

    struct watcher watcher;      /* on what the first waiter waits for */
    bool outdated;               /* that went, so others ahead may have gone too */
    struct watcher heir_watcher; /* on the read node that it may leave in its place */
    bool heir_is_absent;         /* so that watcher found */
    uint64_t listed;             /* the step that brought the view */
    uint64_t handover;           /* the latest step in which a holder here let go */
    struct forecast forecast;

    unsigned requests; /* in flight, and among them: */
    unsigned surveys;
    unsigned strays;
    unsigned parents;

    enum recovery recovery;
    struct timer retry; /* of a recovery that was refused */
    enum renewal renewal;
    struct timer renewal_pause;
    enum terms terms;
    bool parent_missing;
    struct reply parent_refusal; /* why it could not be made; status and code only */

    UT_hash_handle hh;
    char path[];
};

/* Finds or makes the queue for a ticket that is about to join. */
struct queue *queue_for(const struct ticket *ticket, struct fault *fault);

void queue_wake(struct queue *queue);
void queue_move(struct ticket *ticket, enum lane lane);
void queue_set_access(struct ticket *ticket, enum access access);
void queue_count_live(struct queue *queue, int change);
void queue_fail_lane(struct queue *queue, enum lane lane, const struct fault *fault);

/* Whether tickets may send: the session is connected, and knows which nodes it has here. */
bool queue_is_ready(const struct queue *queue);

/* Whether the very next node after the ticket's is also this session's. */
bool queue_next_is_local(const struct ticket *ticket);

/* About how many names a listing would have. */
size_t queue_length(const struct queue *queue);

struct habit *queue_habit(struct queue *queue);

/* The ticket's create has been answered with its number and token. */
void queue_placed(const struct ticket *ticket);

/* A delete has found our node. */
void queue_deleted(struct queue *queue);

/* Whether nobody else seems to use the path, so that a listing would tell nothing. */
bool queue_is_ours_alone(const struct queue *queue);

/* A holder here lets go. The next waiter, if nothing else is in its way, need not wait for that. */
void queue_hand_over(struct queue *queue);

/* Drops the view: the parent may have gone, and what we inferred with it. */
void queue_forget(struct queue *queue);

/* Deletes a node of this session that no ticket owns. */
void queue_delete_stray(struct queue *queue, const char *name);

/* Requests of the queue's own. Their handlers begin with queue_answered(). */
struct request *queue_send(struct queue *queue, const struct message *message, reply_fn *on_reply);
struct queue *queue_answered(const struct request *request);

void queue_disconnected(struct queue *queue);
void queue_expired(struct queue *queue);

#endif
