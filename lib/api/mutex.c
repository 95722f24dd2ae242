/* The recipes that are one node in one queue: mutex, reentrant mutex, read-write lock, election. */
#include "api/lock.h"
#include "runtime/error.h"

#include <string.h>

static void plan(zkl_lock *lock)
{
    lock->rules[0] = lock_rule(lock, lock->path);
    lock->rules[0].may_downgrade = lock->shareable;
    lock->tickets = 1;
}

static void issue(const zkl_lock *lock, zkl_mode mode, struct claim *claim, struct ticket *tickets)
{
    ticket_init(tickets, claim, lock->rules, mode == ZKL_SHARED ? ACCESS_SHARED : ACCESS_EXCLUSIVE);
}

static const struct recipe mutex = {.name = "mutex",
                                    .dialect = DIALECT_CURATOR,
                                    .needs = ACCESS_EXCLUSIVE,
                                    .plan = plan,
                                    .issue = issue};

static const struct recipe reentrant = {.name = "reentrant mutex",
                                        .dialect = DIALECT_CURATOR,
                                        .needs = ACCESS_EXCLUSIVE,
                                        .owned = true,
                                        .blocking_only = true,
                                        .plan = plan,
                                        .issue = issue};

static const struct recipe rwlock = {.name = "read-write lock",
                                     .dialect = DIALECT_CURATOR_RW,
                                     .needs = ACCESS_SHARED,
                                     .owned = true,
                                     .plan = plan,
                                     .issue = issue};

static int make(zkl_client *client, const struct recipe *recipe, const char *typed, zkl_lock **out)
{
    char path[PATH_SIZE];
    int result = lock_path(client, typed, path, out);
    if (result != ZKL_OK)
        return result;
    *out = lock_allocate(client, recipe, path, 0);
    if (!*out)
        return error_no_memory();
    plan(*out);
    return ZKL_OK;
}

int zkl_mutex_new(zkl_client *client, const char *path, zkl_lock **out)
{
    return make(client, &mutex, path, out);
}

int zkl_reentrant_new(zkl_client *client, const char *path, zkl_lock **out)
{
    return make(client, &reentrant, path, out);
}

int zkl_rwlock_new(zkl_client *client, const char *path, zkl_lock **out)
{
    return make(client, &rwlock, path, out);
}

/* Peers show a node's data as the participant's id, and kazoo fails unless it is UTF-8. */
int zkl_election_new(zkl_client *client, const char *path, const char *id, zkl_lock **out)
{
    int result = make(client, &mutex, path, out);
    if (result != ZKL_OK)
        return result;
    if (id && text_is_line(text_of(id)))
        result = zkl_lock_set_data(*out, id, strlen(id));
    else
        result = error_invalid("an election id is one line of UTF-8, without control characters");
    if (result != ZKL_OK) {
        zkl_lock_free(*out);
        *out = NULL;
    }
    return result;
}
