/* zklock, through its public API and with its default settings. */
#include "zklock_lock.h"

#include <stdatomic.h>

static atomic_long releases_in_flight;

static void *zklock_connect(const struct job *job, const char *server)
{
    zkl_config *config;

    must(zkl_config_new(&config));
    if (job->interface == DISPATCH)
        zkl_config_use_dispatch(config);
    zkl_client *client = connected_client(server, config);
    zkl_config_free(config);
    return client;
}

static void zklock_disconnect(void *session)
{
    /* Closing would fail them. */
    while (releases_in_flight > 0)
        sleep_until(now_ns() + 1000 * NS_PER_US);
    zkl_client_close(session);
}

static int set_new(struct lock *lock, int64_t key)
{
    char path[PATH_SIZE];
    int count = job_members(lock->job);

    for (int member = 0; member < count; member++) {
        job_path(lock->job, job_member_key(lock->job, key, member), path);
        must(zkl_mutex_new(lock->client, path, &lock->members[member]));
    }
    return zkl_lockset_new(lock->members, count, &lock->handle);
}

static int handle_new(struct lock *lock, int64_t key)
{
    char path[PATH_SIZE];

    job_path(lock->job, key, path);
    switch (lock->job->recipe) {
    case MUTEX:
        return zkl_mutex_new(lock->client, path, &lock->handle);
    case REENTRANT:
        return zkl_reentrant_new(lock->client, path, &lock->handle);
    case RWLOCK:
        return zkl_rwlock_new(lock->client, path, &lock->handle);
    case SEMAPHORE:
        return zkl_semaphore_new(lock->client, path, lock->job->permits, &lock->handle);
    case ELECTION:
        return zkl_election_new(lock->client, path, "candidate", &lock->handle);
    case LOCKSET:
        return set_new(lock, key);
    case STRIPES:
        while (zkl_stripe_index(lock->job->keys, &lock->order, sizeof lock->order) != key)
            lock->order++;
        return ZKL_OK;
    }
    return ZKL_EINVAL;
}

static void *zklock_lock_new(const struct job *job, void *session, int64_t key)
{
    struct lock *lock = allocated(malloc(sizeof *lock));

    *lock = (struct lock){.job = job, .client = session};
    must(handle_new(lock, key));
    return lock;
}

static void zklock_lock_free(void *argument)
{
    struct lock *lock = argument;

    if (lock->job->recipe != STRIPES)
        zkl_lock_free(lock->handle);
    for (int member = 0; lock->job->recipe == LOCKSET && member < job_members(lock->job); member++)
        zkl_lock_free(lock->members[member]);
    free(lock);
}

static void zklock_acquire(void *argument, bool shared)
{
    struct lock *lock = argument;
    const struct job *job = lock->job;

    /* A program that stripes has too many keys to keep a handle for each. */
    if (job->recipe == STRIPES)
        must(zkl_stripe_new(lock->client, job->root, job->keys, &lock->order, sizeof lock->order,
                            &lock->handle));
    must((shared ? zkl_acquire_shared : zkl_acquire)(lock->handle, ZKL_FOREVER, &lock->hold));
    if (job->recipe == REENTRANT) {
        zkl_hold *again;

        must(zkl_acquire(lock->handle, ZKL_FOREVER, &again));
        must(zkl_release(again));
    }
    if (job->recipe == STRIPES)
        zkl_lock_free(lock->handle);
}

static void released(int result, void *unused)
{
    (void)unused;
    must(result);
    releases_in_flight--;
}

static void zklock_release(void *argument)
{
    struct lock *lock = argument;

    if (lock->job->interface == RELEASE_ASYNC) {
        releases_in_flight++;
        must(zkl_release_async(lock->hold, released, NULL));
    } else {
        must(zkl_release(lock->hold));
    }
}

static int64_t zklock_token(void *argument, int member)
{
    struct lock *lock = argument;

    if (lock->job->recipe == LOCKSET)
        return zkl_token_of(lock->hold, lock->members[member]);
    return zkl_token(lock->hold);
}

static uint64_t zklock_requests(void *session)
{
    return zkl_client_count(session, ZKL_COUNT_REQUESTS);
}

const struct contender zklock_contender = {
    .name = "zklock",
    .connect = zklock_connect,
    .disconnect = zklock_disconnect,
    .lock_new = zklock_lock_new,
    .lock_free = zklock_lock_free,
    .acquire = zklock_acquire,
    .release = zklock_release,
    .token = zklock_token,
    .requests = zklock_requests,
    .run_without_threads = run_with_callbacks,
};
