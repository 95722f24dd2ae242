#include "kinds.h"

#include <stdio.h>
#include <stdlib.h>

/* Passes on `result`, and frees the lock if that is an error. */
static int unless_failed(int result, zkl_lock **lock)
{
    if (result != ZKL_OK) {
        zkl_lock_free(*lock);
        *lock = NULL;
    }
    return result;
}

static int make_semaphore(zkl_client *client, const char *path, zkl_lock **out)
{
    return zkl_semaphore_new(client, path, 1, out);
}

static int make_kazoo_semaphore(zkl_client *client, const char *path, zkl_lock **out)
{
    int result = make_semaphore(client, path, out);

    return result != ZKL_OK ? result : unless_failed(zkl_lock_set_dialect(*out, "kazoo"), out);
}

static int make_weighted(zkl_client *client, const char *path, zkl_lock **out)
{
    int result = zkl_semaphore_new(client, path, 3, out);

    return result != ZKL_OK ? result : unless_failed(zkl_lock_set_weight(*out, 2), out);
}

static int make_election(zkl_client *client, const char *path, zkl_lock **out)
{
    return zkl_election_new(client, path, "candidate", out);
}

static int make_lock_set(zkl_client *client, const char *path, zkl_lock **out)
{
    zkl_lock *members[2] = {NULL};
    char second_path[2 * ZKL_MAX_PATH];
    int result = zkl_mutex_new(client, path, &members[0]);

    *out = NULL;
    if (result != ZKL_OK)
        return result;
    snprintf(second_path, sizeof second_path, "%s-too", path);
    result = zkl_mutex_new(client, second_path, &members[1]);
    if (result == ZKL_OK) {
        result = zkl_lockset_new(members, COUNT(members), out);
        zkl_lock_free(members[1]);
    }
    zkl_lock_free(members[0]);
    return result;
}

static int make_stripe(zkl_client *client, const char *path, zkl_lock **out)
{
    return zkl_stripe_new(client, path, 16, "key", 3, out);
}

const struct kind kinds[] = {
    {"mutex", MUTEX, ZKL_EXCLUSIVE, 1, zkl_mutex_new},
    {"reentrant", REENTRANT, ZKL_EXCLUSIVE, 1, zkl_reentrant_new},
    {"writer", WRITER, ZKL_EXCLUSIVE, 1, zkl_rwlock_new},
    {"reader", READER, ZKL_SHARED, 1, zkl_rwlock_new},
    {"semaphore", SEMAPHORE, ZKL_EXCLUSIVE, 1, make_semaphore},
    {"kazoo_semaphore", KAZOO_SEMAPHORE, ZKL_EXCLUSIVE, 1, make_kazoo_semaphore},
    {"weighted", WEIGHTED, ZKL_EXCLUSIVE, 2, make_weighted},
    {"election", ELECTION, ZKL_EXCLUSIVE, 1, make_election},
    {"lock_set", LOCK_SET, ZKL_EXCLUSIVE, 2, make_lock_set},
    {"stripe", STRIPE, ZKL_EXCLUSIVE, 1, make_stripe},
    {0},
};

const struct kind *kind_of(unsigned flag)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (kind->flag == flag)
            return kind;
    abort();
}

const struct kind *rival(const struct kind *kind)
{
    return kind->flag == READER ? kind_of(WRITER) : kind;
}

zkl_lock *new_lock(const struct kind *kind, zkl_client *client)
{
    return new_lock_at(kind, client, main_path());
}

zkl_lock *new_lock_at(const struct kind *kind, zkl_client *client, const char *path)
{
    zkl_lock *lock;

    OK(kind->make(client, path, &lock));
    return own_lock(lock);
}

zkl_lock *new_semaphore_at(const struct kind *layout, zkl_client *client, const char *path,
                           unsigned permits, unsigned weight)
{
    zkl_lock *lock;

    OK(zkl_semaphore_new(client, path, permits, &lock));
    if (layout->flag == KAZOO_SEMAPHORE)
        OK(zkl_lock_set_dialect(lock, "kazoo"));
    OK(zkl_lock_set_weight(lock, weight));
    return own_lock(lock);
}

int acquire(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms, zkl_hold **out)
{
    return (mode == ZKL_SHARED ? zkl_acquire_shared : zkl_acquire)(lock, timeout_ms, out);
}

zkl_hold *take(zkl_lock *lock, zkl_mode mode)
{
    zkl_hold *hold;

    OK(acquire(lock, mode, PATIENCE_MS, &hold));
    return hold;
}

int cycle(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms)
{
    zkl_hold *hold;
    int result = acquire(lock, mode, timeout_ms, &hold);

    return result == ZKL_OK ? zkl_release(hold) : result;
}
