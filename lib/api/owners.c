#include "api/owners.h"

#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_thread_and_path(const struct ownership *a, const struct ownership *b)
{
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    if (a->lock->hash != b->lock->hash)
        return COMPARE(a->lock->hash, b->lock->hash);
    return a->lock == b->lock ? 0 : strcmp(a->lock->path, b->lock->path);
}

/* A thread has one owned hold on a path at most, which comes first, and any number of others. */
static int compare(const struct ownership *a, const struct ownership *b)
{
    int order = by_thread_and_path(a, b);
    if (order != 0 || (a->owned && b->owned))
        return order;
    return a->owned != b->owned ? COMPARE(b->owned, a->owned) : COMPARE((uintptr_t)a, (uintptr_t)b);
}

RB_GENERATE_INTERNAL(owner_tree, ownership, links, compare, __attribute__((unused)) static)

uint64_t owners_this_thread(void)
{
    static _Atomic uint64_t threads;
    static _Thread_local uint64_t number;
    if (number == 0)
        number = ++threads;
    return number;
}

static struct ownership key_for(const zkl_lock *lock, bool owned)
{
    return (struct ownership){.thread = owners_this_thread(), .lock = lock, .owned = owned};
}

void owners_add(zkl_hold *hold)
{
    zkl_client *client = hold->client;
    pthread_mutex_lock(&client->owners_mutex);
    hold->ownership = key_for(hold->lock, hold->owner != 0);
    RB_INSERT(owner_tree, &client->owners, &hold->ownership);
    pthread_mutex_unlock(&client->owners_mutex);
}

void owners_remove(zkl_hold *hold)
{
    zkl_client *client = hold->client;
    pthread_mutex_lock(&client->owners_mutex);
    if (hold->ownership.thread != 0)
        RB_REMOVE(owner_tree, &client->owners, &hold->ownership);
    hold->ownership.thread = 0;
    pthread_mutex_unlock(&client->owners_mutex);
}

zkl_hold *owners_find(const zkl_lock *lock)
{
    zkl_client *client = lock->client;
    struct ownership key = key_for(lock, true);
    pthread_mutex_lock(&client->owners_mutex);
    struct ownership *found = RB_FIND(owner_tree, &client->owners, &key);
    pthread_mutex_unlock(&client->owners_mutex);
    return found ? CONTAINER_OF(found, zkl_hold, ownership) : NULL;
}

bool zkl_lock_held(zkl_lock *lock)
{
    if (lock_check(lock) != ZKL_OK)
        return false;
    zkl_client *client = lock->client;
    struct ownership key = key_for(lock, true);
    bool held = false;
    pthread_mutex_lock(&client->owners_mutex);
    for (struct ownership *each = RB_NFIND(owner_tree, &client->owners, &key);
         each && !held && by_thread_and_path(each, &key) == 0;
         each = RB_NEXT(owner_tree, &client->owners, each)) {
        const zkl_hold *hold = CONTAINER_OF(each, zkl_hold, ownership);
        held = zkl_check(hold->reader ? hold->reader : hold) == ZKL_OK;
    }
    pthread_mutex_unlock(&client->owners_mutex);
    return held;
}
