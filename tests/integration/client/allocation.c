/* Any allocation may fail. The linker's --wrap sends the library's calls here, which leaves
 * libzookeeper's alone and works under the sanitizers. Check's come here too, so nothing is
 * asserted while a failure is pending. */
#include "support.h"

#include <errno.h>
#include <stdio.h>

/* The allocations that will succeed before one fails, or a negative number for all of them. */
static _Atomic long successes_left = -1;

static bool fails(void)
{
    if (successes_left < 0 || successes_left-- != 0)
        return false;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, function, parameters, arguments, failure)                                       \
    type __real_##function parameters;                                                             \
    type __wrap_##function parameters                                                              \
    {                                                                                              \
        return fails() ? (failure) : __real_##function arguments;                                  \
    }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(char *, strdup, (const char *string), (string), NULL)
WRAP(char *, strndup, (const char *string, size_t size), (string, size), NULL)
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *arg),
     (thread, attributes, run, arg), EAGAIN)

struct stage {
    const struct kind *kind;
    const char *path;
    zkl_client *client;
    zkl_lock *lock; /* with the next, only for a scene that is played under a hold */
    zkl_hold *hold;
};

static struct stage *new_stage(const struct kind *kind)
{
    struct stage *stage = scratch(sizeof *stage);

    *stage = (struct stage){.kind = kind, .path = main_path(), .client = new_client()};
    return stage;
}

/* Plays `scene` with its first allocation failing, then its second, and so on. */
static void fail_each_allocation(int (*scene)(const struct stage *), const struct stage *stage)
{
    long refusals = 0;

    for (long turn = 0, left = -1; left < 0; turn++) {
        successes_left = turn;

        int result = scene(stage);

        left = successes_left;
        successes_left = -1;
        refusals += result == ZKL_ENOMEM;
        ck_assert_msg(result == ZKL_OK || (result == ZKL_ENOMEM && left < 0),
                      "allocation %ld failed, and the result was %d: %s", turn, result,
                      zkl_error_detail());
        if (!stage->hold) {
            AWAIT(count_nodes() == 0);
            delete_tree(root_path());
        }
    }
    ck_assert_int_gt(refusals, 0);
}

static void ignore_log(zkl_log_level level, const char *message, void *arg)
{
    (void)level;
    (void)message;
    (void)arg;
}

static int open_and_close(const struct stage *stage)
{
    zkl_config *config;
    zkl_client *client = NULL;
    int result = zkl_config_new(&config);

    (void)stage;
    zkl_config_on_log(config, ZKL_LOG_DEBUG, ignore_log, NULL);
    if (result == ZKL_OK)
        result = zkl_config_set_digest(config, USER, PASSWORD);
    if (result == ZKL_OK)
        result = zkl_config_add_acl(config, "world:anyone:r");
    if (result == ZKL_OK)
        result = zkl_client_open(servers(), config, &client);
    if (result == ZKL_OK)
        result = zkl_client_wait(client, PATIENCE_MS);
    zkl_client_close(client);
    zkl_config_free(config);
    return result;
}

TEST(while_a_client_opens_and_closes)
{
    fail_each_allocation(open_and_close, &(struct stage){.kind = kind});
}

static void note_result(zkl_hold *hold, int result, void *slot)
{
    (void)hold;
    *(_Atomic int *)slot = result;
}

/* Passes the lock from `first`, which this consumes, to an acquire that waits for it. */
static int pass_on(zkl_lock *lock, zkl_hold *first)
{
    _Atomic int outcome = 1;
    zkl_hold *second;
    int result =
        zkl_acquire_async(lock, ZKL_EXCLUSIVE, PATIENCE_MS, note_result, (void *)&outcome, &second);

    sleep_ms(10);

    int released = zkl_release(first);

    if (result != ZKL_OK)
        return released == ZKL_OK ? result : released;
    while (outcome > 0)
        sleep_ms(1);
    result = zkl_release(second);
    if (released != ZKL_OK)
        return released;
    return outcome == ZKL_OK ? result : outcome;
}

static int take_twice(const struct stage *stage)
{
    zkl_lock *lock;
    zkl_hold *hold;
    int result = stage->kind->make(stage->client, stage->path, &lock);

    if (result == ZKL_OK)
        result = acquire(lock, stage->kind->mode, PATIENCE_MS, &hold);
    if (result == ZKL_OK)
        result = pass_on(lock, hold);
    zkl_lock_free(lock);
    return result;
}

TEST(while_a_lock_changes_hands, .kinds = ASYNCHRONOUS_KINDS)
{
    fail_each_allocation(take_twice, new_stage(kind));
}

static int list(const struct stage *stage)
{
    zkl_lock *lock;
    zkl_hold *hold = NULL;
    zkl_listing *listing = NULL;
    char *leader = NULL;
    int result = stage->kind->make(stage->client, stage->path, &lock);

    if (result == ZKL_OK)
        result = zkl_acquire(lock, PATIENCE_MS, &hold);
    if (result == ZKL_OK)
        result = zkl_list(stage->client, root_path(), ZKL_LIST_RECURSIVE, &listing);
    if (result == ZKL_OK && zkl_listing_count(listing) == 0)
        result = ZKL_ENOTFOUND;
    if (result == ZKL_OK && stage->kind->flag == ELECTION)
        result = zkl_leader(stage->client, stage->path, NULL, &leader);
    free(leader);
    zkl_listing_free(listing);
    zkl_release(hold);
    zkl_lock_free(lock);
    return result;
}

TEST(while_locks_are_listed, .kinds = ELECTION | SEMAPHORE)
{
    fail_each_allocation(list, new_stage(kind));
}

static int downgrade(const struct stage *stage)
{
    zkl_lock *lock;
    zkl_hold *hold = NULL;
    int result = zkl_rwlock_new(stage->client, stage->path, &lock);

    if (result == ZKL_OK)
        result = zkl_acquire(lock, PATIENCE_MS, &hold);
    if (result == ZKL_OK)
        result = zkl_downgrade(hold);
    if (hold) {
        int passed = pass_on(lock, hold);

        result = passed == ZKL_OK ? result : passed;
    }
    zkl_lock_free(lock);
    return result;
}

TEST(while_a_hold_is_downgraded)
{
    fail_each_allocation(downgrade, new_stage(kind));
}

/* The scenes below need a hold, but not the allocations of its acquire. */
static void fail_each_allocation_under_a_hold(const struct kind *kind,
                                              int (*scene)(const struct stage *))
{
    struct stage *stage = new_stage(kind);

    stage->lock = new_lock(kind, stage->client);
    stage->hold = take(stage->lock, ZKL_EXCLUSIVE);
    fail_each_allocation(scene, stage);
    OK(zkl_release(stage->hold));
}

static void ignore_release(int result, void *arg)
{
    (void)result;
    (void)arg;
}

static int enter_again(const struct stage *stage)
{
    zkl_hold *inner;
    int result = cycle(stage->lock, ZKL_SHARED, 0);

    if (result == ZKL_OK)
        result = zkl_acquire(stage->lock, 0, &inner);
    return result == ZKL_OK ? zkl_release_async(inner, ignore_release, NULL) : result;
}

TEST(while_a_thread_enters_again, .kinds = WRITER)
{
    fail_each_allocation_under_a_hold(kind, enter_again);
}

static int revoke_the_hold(const struct stage *stage)
{
    return zkl_revoke(stage->client, stage->path, ZKL_EVERY_HOLDER);
}

TEST(while_a_hold_is_revoked)
{
    fail_each_allocation_under_a_hold(kind, revoke_the_hold);
}

static void note_token(const char *id, int64_t token, void *slot)
{
    (void)id;
    *(_Atomic int64_t *)slot = token;
}

static int observe(const struct stage *stage)
{
    _Atomic int64_t token = 0;
    zkl_observer *observer;
    int result =
        zkl_observer_new(stage->client, stage->path, note_token, (void *)&token, &observer);

    for (int64_t since = now_ms(); result == ZKL_OK && token != zkl_token(stage->hold);)
        result = keep_waiting(since) ? ZKL_OK : ZKL_ENOTFOUND;
    zkl_observer_free(observer);
    return result;
}

TEST(while_an_election_is_observed, .kinds = ELECTION)
{
    fail_each_allocation_under_a_hold(kind, observe);
}

static int run_once(const struct stage *stage)
{
    static unsigned jobs;
    char key[16];
    zkl_run *run;

    snprintf(key, sizeof key, "%u", jobs++);

    int result = zkl_once_per_key(stage->hold, key, 0, &run);

    return result == ZKL_OK ? zkl_run_finish(run, true) : result;
}

TEST(while_a_job_runs_once)
{
    fail_each_allocation_under_a_hold(kind, run_once);
}
