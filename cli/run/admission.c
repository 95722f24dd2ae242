/* The keeper's work before the job starts. Each step returns false, with the verdict set, if the
 * job must not start. */
#include "keeper.h"

#include "connection.h"
#include "duration.h"
#include "entry.h"
#include "report.h"

#include <stdlib.h>
#include <unistd.h>

/* A shorter -w than this is about the lock, and no verdict on whether ZooKeeper can be reached. */
enum { SHORTEST_PATIENCE = 2000 };

/* How soon a signal is noticed during a call that blocks. */
enum { SLICE = 100 };

static bool refuse(struct keeper *keeper, int status)
{
    keeper->verdict.status = status;
    return false;
}

static bool succeeded(struct keeper *keeper, int result)
{
    return result == ZKL_OK || refuse(keeper, fail_library(result));
}

/* With no command yet to pass a signal to, it ends the wait as it would end flock. */
static bool still_wanted(struct keeper *keeper)
{
    struct received_signal received;

    if (signals_next(keeper->signals, &received)) {
        keeper->verdict.fatal_signal = received.number;
        return refuse(keeper, EXIT_SIGNALED + received.number);
    }
    return keeper->has_front || refuse(keeper, EXIT_LOST);
}

static void on_event(zkl_hold *hold, zkl_event event, void *arg)
{
    struct keeper *keeper = arg;

    (void)hold;
    keeper->queued |= event == ZKL_EVENT_QUEUED;
    keeper->revoked |= event == ZKL_EVENT_REVOKE;
}

static int new_lock(const struct options *options, zkl_client *client, zkl_lock **out)
{
    if (options->permits != UNSET)
        return zkl_semaphore_new(client, options->path, (unsigned)options->permits, out);
    if (options->mode == ZKL_SHARED)
        return zkl_rwlock_new(client, options->path, out);
    return zkl_mutex_new(client, options->path, out);
}

static bool make_lock(struct keeper *keeper)
{
    const struct options *options = keeper->options;
    int result = new_lock(options, keeper->client, &keeper->lock);

    if (result == ZKL_OK)
        result = zkl_lock_set_dialect(keeper->lock, options->dialect);
    if (result == ZKL_OK && options->label)
        result = zkl_lock_set_label(keeper->lock, options->label);
    if (result == ZKL_OK)
        zkl_lock_on_event(keeper->lock, on_event, keeper);
    return succeeded(keeper, result);
}

static bool await_session(struct keeper *keeper)
{
    const struct options *options = keeper->options;
    int64_t patience = options->connect_timeout;

    if (options->wait > 0)
        patience = earlier(patience, later(options->wait, SHORTEST_PATIENCE));
    int64_t deadline = boot_time() + patience;
    do {
        int result = zkl_client_wait(keeper->client, earlier(SLICE, patience));
        if (result != ZKL_EUNAVAILABLE || boot_time() >= deadline)
            return succeeded(keeper, result);
        keeper_wait(keeper, 0);
    } while (still_wanted(keeper));
    return false;
}

static void report_busy(const struct keeper *keeper)
{
    const struct options *options = keeper->options;

    if (keeper->nested)
        say(stderr, "an enclosing zklock holds %s, so waiting for it would never end; %s",
            options->path,
            options->verb == VERB_ONCE ? "use another path"
                                       : "give --reenter to share its lock, which must be "
                                         "exclusive if this one is");
    else if (options->verbose)
        say(stderr,
            options->wait == 0 ? "failed to get lock" : "timeout while waiting to get lock");
}

static void on_answer(zkl_hold *hold, int result, void *arg)
{
    struct keeper *keeper = arg;

    (void)hold;
    if (keeper->answered)
        return;
    keeper->answered = true;
    keeper->answer = result;
    if (result == ZKL_EBUSY) {
        report_busy(keeper);
        refuse(keeper, (int)keeper->options->conflict_status);
    } else if (result != ZKL_EUNAVAILABLE || !keeper->hurried) {
        succeeded(keeper, result);
    }
}

static void show_queue(const struct keeper *keeper)
{
    const zkl_entry *holder = NULL;
    zkl_listing *listing;
    size_t holders = 0;
    size_t place = 0;
    bool found = false;

    if (zkl_list(keeper->client, keeper->options->path, 0, &listing) != ZKL_OK)
        return;
    for (size_t i = 0; i < zkl_listing_count(listing) && !found; i++) {
        const zkl_entry *entry = zkl_listing_entry(listing, i);
        if (entry->role == ZKL_ROLE_HOLDER && holders++ == 0)
            holder = entry;
        place += entry->role == ZKL_ROLE_WAITER;
        found = entry->role == ZKL_ROLE_WAITER && entry_is_ours(entry);
    }
    if (holder && found) {
        char *who = entry_owner(holder);
        say(stderr, "waiting for %s, number %zu in the queue; held for %s by %s%s", holder->path,
            place, duration_format(entry_age(holder, wall_time())).text, who,
            holders > 1 ? " and others" : "");
        free(who);
    }
    zkl_listing_free(listing);
}

/* Returns whether there is an answer. */
static bool ask(struct keeper *keeper, int64_t timeout)
{
    const struct options *options = keeper->options;
    bool show = options->verbose || isatty(STDERR_FILENO);

    keeper->answered = false;
    keeper->hurried = timeout > 0 && timeout < SHORTEST_PATIENCE;
    if (!succeeded(keeper, zkl_acquire_async(keeper->lock, options->mode, timeout, on_answer,
                                             keeper, &keeper->hold)))
        return false;
    while (!keeper->answered && still_wanted(keeper)) {
        if (keeper->queued && show) {
            show = false;
            show_queue(keeper);
        }
        keeper_wait(keeper, -1);
    }
    return keeper->answered;
}

static bool acquire(struct keeper *keeper, int64_t began)
{
    int64_t wait = keeper->nested ? 0 : keeper->options->wait;
    bool answered = ask(keeper, wait == UNSET ? ZKL_FOREVER : began + wait - boot_time());

    /* A try waits for the server's answer, so a short -w does no worse than -n. */
    if (answered && keeper->answer == ZKL_EUNAVAILABLE && keeper->hurried) {
        zkl_release_async(keeper->hold, NULL, NULL);
        answered = ask(keeper, 0);
    }
    keeper->waited = boot_time() - began;
    return answered && keeper->answer == ZKL_OK;
}

/* A grant during an outage may leave too little of the lease to stop a job in. */
static bool await_lease(struct keeper *keeper)
{
    struct lease *lease = &keeper->lease;

    while (still_wanted(keeper)) {
        if (zkl_check(keeper->hold) != ZKL_OK)
            return refuse(keeper, fail(EXIT_UNREACHABLE,
                                       "lost %s before the command was started; try again",
                                       keeper->options->path));
        lease_renew(lease, keeper->hold);
        if (lease->terminate_at > boot_time() + lease->margin / 2)
            return true;
        keeper_wait(keeper, (int)lease->margin / 2);
    }
    return false;
}

static bool claim(struct keeper *keeper)
{
    const struct options *options = keeper->options;
    unsigned retries = (unsigned)options->retries;
    int result = options->key ? zkl_once_per_key(keeper->hold, options->key, retries, &keeper->run)
                              : zkl_once_per_period(keeper->hold, options->fired, options->every,
                                                    options->offset, retries, &keeper->run);

    if (result != ZKL_EDONE)
        return succeeded(keeper, result);
    if (options->verbose)
        say(stderr, "skipped: %s", zkl_error_detail());
    return refuse(keeper, 0);
}

bool keeper_admit(struct keeper *keeper, const zkl_config *config)
{
    const struct options *options = keeper->options;
    int64_t began = boot_time();

    keeper->verdict.status = connection_open(options, config, &keeper->client);
    if (keeper->verdict.status != 0 || !make_lock(keeper) || !await_session(keeper))
        return false;
    keeper->verdict.status =
        lease_plan(&keeper->lease, options, zkl_client_session_timeout(keeper->client));
    if (keeper->verdict.status != 0 || !acquire(keeper, began) || !await_lease(keeper))
        return false;
    return options->verb != VERB_ONCE || (claim(keeper) && await_lease(keeper));
}
