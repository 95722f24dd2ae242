/* Acquiring. A blocking acquire is the asynchronous one plus a sleep. */
#include "api/events.h"
#include "api/owners.h"
#include "runtime/error.h"

#include <utlist.h>

static int check_arguments(zkl_lock *lock, zkl_mode mode, zkl_hold **out)
{
    if (!out)
        return error_invalid("`out` is NULL");
    *out = NULL;
    int result = lock_check(lock);
    if (result != ZKL_OK)
        return result;
    if (mode != ZKL_EXCLUSIVE && mode != ZKL_SHARED)
        return error_invalid("the mode is neither ZKL_EXCLUSIVE nor ZKL_SHARED");
    lock_freeze(lock);
    if (mode == ZKL_SHARED && !lock->shareable)
        return error_misuse("only read-write locks, and sets of them, can be acquired shared");
    return ZKL_OK;
}

static int cancelled(struct fault *fault)
{
    return fault_set(fault, ZKL_ECANCELED, "this lock handle has been cancelled");
}

/* Sets *out before any callback can run. On an error the claim has the fault. */
static int start(zkl_hold *hold, int64_t timeout_ms, zkl_hold **out)
{
    zkl_client *client = hold->client;
    const zkl_lock *lock = hold->lock;
    lock->recipe->issue(lock, hold->mode, &hold->claim, hold->tickets);

    client_enter(client);
    int result = ZKL_OK;
    if (lock->cancelled)
        result = cancelled(&hold->claim.fault);
    else
        result = claim_start(&client->session, &hold->claim, milliseconds(timeout_ms));
    if (result == ZKL_OK) {
        zkl_hold_ref(hold); /* the core's, until the claim has finished */
        events_subscribe(hold);
        *out = hold;
    }
    /* A callback on another thread may release the hold, and with it the last of the client. */
    client_ref(client);
    client_leave(client);
    client_unref(client);
    return result;
}

static int add_reader(zkl_hold *base, zkl_lock *lock, zkl_hold **out)
{
    zkl_hold *reader = hold_allocate(lock, ZKL_SHARED, 0);
    if (!reader)
        return error_no_memory();
    reader->base = zkl_hold_ref(base);
    reader->owner = base->owner;
    reader->token = base->token;

    pthread_mutex_lock(&base->client->mutex);
    reader->verdict = base->verdict;
    reader->until = base->until;
    base->reader = reader;
    events_subscribe(reader);
    *out = reader;
    pthread_mutex_unlock(&base->client->mutex);
    return ZKL_OK;
}

static int reenter(zkl_hold *base, zkl_lock *lock, zkl_mode mode, zkl_hold **out)
{
    bool writing = base->entries > 0 && base->mode == ZKL_EXCLUSIVE;
    if (lock->recipe != base->lock->recipe)
        return fault_set(thread_fault(), ZKL_EMISUSE,
                         "this thread holds " PATH_FORMAT " as a %s, and would wait for itself",
                         lock->path, base->lock->recipe->name);
    if (mode == ZKL_EXCLUSIVE && !writing)
        return fault_set(thread_fault(), ZKL_EMISUSE,
                         "this thread holds " PATH_FORMAT " shared, which cannot be upgraded",
                         lock->path);

    zkl_hold *hold = mode == ZKL_SHARED && base->reader ? base->reader : base;
    int result = zkl_check(hold);
    if (result != ZKL_OK)
        return result;
    if (hold->mode != mode)
        return add_reader(base, lock, out);
    hold->entries++;
    *out = hold;
    return ZKL_OK;
}

static int acquire(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms, zkl_hold **out)
{
    int result = check_arguments(lock, mode, out);
    if (result == ZKL_OK)
        result = client_check_may_block(lock->client);
    if (result != ZKL_OK)
        return result;
    zkl_hold *hold = lock->recipe->owned ? owners_find(lock) : NULL;
    if (hold)
        return lock->cancelled ? cancelled(thread_fault()) : reenter(hold, lock, mode, out);

    hold = hold_allocate(lock, mode, lock->tickets);
    if (!hold)
        return error_no_memory();
    struct sleeper sleeper;
    sleeper_init(&sleeper);
    hold->sleeper = &sleeper;
    hold->owner = lock->recipe->owned ? owners_this_thread() : 0;
    hold->entries = 0; /* until the grant, an event's callback cannot release it */
    owners_add(hold);

    /* From the grant on a callback may release the hold, so a success does not touch it again. */
    result = start(hold, timeout_ms, out);
    if (result == ZKL_OK)
        result = sleeper_sleep(&sleeper);
    if (result != ZKL_OK) {
        hold_explain(hold, result);
        *out = NULL;
        owners_remove(hold);
        zkl_hold_unref(hold);
    }
    return result;
}

int zkl_acquire(zkl_lock *lock, int64_t timeout_ms, zkl_hold **out)
{
    return acquire(lock, ZKL_EXCLUSIVE, timeout_ms, out);
}

int zkl_acquire_shared(zkl_lock *lock, int64_t timeout_ms, zkl_hold **out)
{
    return acquire(lock, ZKL_SHARED, timeout_ms, out);
}

int zkl_acquire_async(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms, zkl_done_fn *done,
                      void *arg, zkl_hold **out)
{
    int result = check_arguments(lock, mode, out);
    if (result != ZKL_OK)
        return result;
    if (!done)
        return error_invalid("`done` is NULL");
    if (lock->recipe->blocking_only)
        return error_misuse(
            "a reentrant mutex belongs to a thread, so it has no asynchronous call");
    zkl_hold *hold = hold_allocate(lock, mode, lock->tickets);
    if (!hold)
        return error_no_memory();
    hold->on_acquired = done;
    hold->acquired_argument = arg;
    result = start(hold, timeout_ms, out);
    if (result != ZKL_OK) {
        hold_explain(hold, result);
        zkl_hold_unref(hold);
    }
    return result;
}

void zkl_lock_cancel(zkl_lock *lock)
{
    if (lock_check(lock) != ZKL_OK)
        return;
    zkl_client *client = client_ref(lock->client);
    struct claim *claim;
    client_enter(client);
    lock->cancelled = true;
    DL_FOREACH (client->session.claims, claim) {
        if (CONTAINER_OF(claim, zkl_hold, claim)->lock == lock)
            claim_cancel(claim);
    }
    client_leave(client);
    client_unref(client);
}
