/* Releasing and downgrading. A blocking release is the asynchronous one plus a sleep. */
#include "api/events.h"
#include "api/owners.h"
#include "api/statistics.h"
#include "runtime/error.h"

#include <stdlib.h>

/* Once the client is closed nothing is held, so any thread may free the handle. */
static int check_owner(const zkl_hold *hold)
{
    int result = hold_check_handle(hold);
    if (result != ZKL_OK)
        return result;
    if (hold->owner != 0 && hold->owner != owners_this_thread() && !hold->client->closed)
        return error_misuse("this hold belongs to the thread that acquired it");
    if (hold->entries == 0)
        return error_misuse("this hold is released already, or its acquire has not returned");
    return ZKL_OK;
}

static void downgrade(zkl_hold *base)
{
    if (base->claim.state == CLAIM_HELD && base->tickets->access == ACCESS_EXCLUSIVE)
        claim_downgrade(&base->claim);
}

static int result_so_far(const struct claim *claim)
{
    return claim->fault.code == ZKL_ELOST ? ZKL_ELOST : ZKL_OK;
}

static void end_claim(zkl_hold *hold)
{
    struct claim *claim = &hold->base->claim;
    if (claim->state == CLAIM_FINISHED) {
        events_released(hold, result_so_far(claim));
        return;
    }
    if (claim->state == CLAIM_HELD)
        statistics_time(hold->client, ZKL_TIME_HOLDING, claim->session->now - claim->granted);
    hold->base->releaser = zkl_hold_ref(hold);
    claim_release(claim);
}

/* The last release of one handle. Its check fails before anything is sent. A writer that leaves
 * its reader behind downgrades. Returns whether the client was still open. */
static bool let_go(zkl_hold *hold, struct sleeper *sleeper, zkl_released_fn *done, void *arg)
{
    zkl_client *client = hold->client;
    zkl_hold *base = hold->base;
    bool shares_claim = hold == base ? base->reader != NULL : base->entries > 0;
    if (!shares_claim)
        owners_remove(base);

    client_enter(client);
    bool open = !client->closed;
    hold_invalidate(hold, ZKL_ELOST);
    hold->sleeper = sleeper;
    hold->on_released = open ? done : NULL;
    hold->released_argument = arg;
    if (hold != base)
        base->reader = NULL;
    if (hold == base && shares_claim)
        downgrade(base);
    if (shares_claim)
        events_released(hold, result_so_far(&base->claim));
    else
        end_claim(hold);
    client_leave(client);
    return open;
}

int zkl_release(zkl_hold *hold)
{
    int result = check_owner(hold);
    if (result == ZKL_OK)
        result = client_check_may_block(hold->client);
    if (result != ZKL_OK)
        return result;
    if (--hold->entries > 0)
        return zkl_check(hold);

    struct sleeper sleeper;
    sleeper_init(&sleeper);
    let_go(hold, &sleeper, NULL, NULL);
    result = hold_explain(hold, sleeper_sleep(&sleeper));
    zkl_hold_unref(hold);
    return result;
}

/* The result of a release that only undoes a re-entry. There may be many at once. */
struct inner_release {
    struct parcel parcel;
    zkl_released_fn *done;
    void *argument;
    struct fault fault;
};

static void deliver_inner_release(struct parcel *parcel)
{
    struct inner_release *release = CONTAINER_OF(parcel, struct inner_release, parcel);
    release->done(error_from(&release->fault), release->argument);
    free(release);
}

static int report_inner_release(zkl_hold *hold, zkl_released_fn *done, void *arg)
{
    struct inner_release *release = malloc(sizeof *release);
    if (!release)
        return error_no_memory();
    *release = (struct inner_release){{.deliver = deliver_inner_release}, done, arg, {ZKL_OK, ""}};
    if (zkl_check(hold) != ZKL_OK)
        release->fault = *thread_fault();
    int cancellation = cancellation_defer();
    bool posted = courier_post(&hold->client->courier, &release->parcel);
    cancellation_restore(cancellation);
    if (posted)
        return ZKL_OK;
    free(release);
    return fault_closed(thread_fault());
}

int zkl_release_async(zkl_hold *hold, zkl_released_fn *done, void *arg)
{
    int result = check_owner(hold);
    if (result != ZKL_OK)
        return result;
    if (--hold->entries > 0)
        return done ? report_inner_release(hold, done, arg) : ZKL_OK;

    bool open = let_go(hold, NULL, done, arg);
    zkl_hold_unref(hold);
    return open || !done ? ZKL_OK : fault_closed(thread_fault());
}

int zkl_downgrade(zkl_hold *hold)
{
    int result = check_owner(hold);
    if (result != ZKL_OK)
        return result;
    if (!hold->lock->shareable || hold->lock->members || hold->mode != ZKL_EXCLUSIVE)
        return error_misuse("only an exclusive hold on a read-write lock can be downgraded");
    if (hold->entries > 1)
        return error_misuse("an outer acquire still counts on this hold being exclusive");

    client_enter(hold->client);
    result = hold->verdict;
    if (result == ZKL_OK) {
        hold->mode = ZKL_SHARED;
        downgrade(hold);
    }
    client_leave(hold->client);
    return hold_explain(hold, result);
}
