/* A thread that makes one blocking acquire, and releases when it is told to. */
#ifndef SUPPORT_ACTOR_H
#define SUPPORT_ACTOR_H

#include "journal.h"
#include "kinds.h"

#include <pthread.h>
#include <semaphore.h>

struct actor {
    zkl_lock *lock;
    zkl_mode mode;
    int64_t timeout_ms;
    struct journal *events;
    pthread_t thread;
    sem_t may_release;

    _Atomic bool answered; /* the members below are set */
    int result;
    const char *detail;
    int64_t waited_ms;
    zkl_hold *hold;
    int64_t token;

    int release_result;
};

/* The actor takes over the events of `lock`, so each needs a handle of its own. */
struct actor *start_actor(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms);

/* On a new handle at main_path(): at once, once it holds, and once it has its place in the queue.
 */
struct actor *contender(const struct kind *kind, zkl_client *client, int64_t timeout_ms);
struct actor *holder(const struct kind *kind, zkl_client *client);
struct actor *waiter(const struct kind *kind, zkl_client *client);

/* Returns the actor once it has waited for an unused main_path() and then been granted. Only a
 * holder that has met contention marks its node. */
struct actor *after_waiting(zkl_lock *lock);

/* The same in this thread, for a lock with the default data. Returns once the mark is there. */
zkl_hold *take_marked(zkl_lock *lock);

/* These wait, and return the actor. */
struct actor *granted(struct actor *actor);
struct actor *queued(struct actor *actor);

int await_result(struct actor *actor);
void await_event(struct actor *actor, const char *event);

/* Gives the acquire time to end, and says whether it has not. */
bool keeps_waiting(struct actor *actor);

/* Lets the actor release without waiting for that. */
void let_go(struct actor *actor);

/* Ends the thread. Returns the result of the acquire if that failed, else that of the release. */
int finish(struct actor *actor);

/* Cancels a waiter. */
void dismiss(struct actor *actor);

/* Releases `from`, and waits for `to` to get the lock with a higher token. */
void hand_over(struct actor *from, struct actor *to);

/* The result of a try by `client` in another thread, which releases what it gets. */
int try_from(const struct kind *kind, zkl_client *client);

/* Releases in another thread. */
int release_elsewhere(zkl_hold *hold);

/* Starts a thread that closes a client, or frees whatever else was deferred. */
pthread_t undo_elsewhere(void *object);

#endif
