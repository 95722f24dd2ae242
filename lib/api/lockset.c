/* The lock set. Every set takes its members in the order of their paths, so no two can each hold
 * what the other waits for. */
#include "api/lock.h"
#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The shortest maximum hold time among the members, with its grace, binds the set. */
static void plan(zkl_lock *set)
{
    set->tickets = 0;
    set->shareable = true;
    for (size_t i = 0; i < set->member_count; i++) {
        const zkl_lock *member = set->members[i];
        set->tickets += member->tickets;
        set->shareable &= member->shareable;
        if (member->max_hold < set->max_hold) {
            set->max_hold = member->max_hold;
            set->grace = member->grace;
        }
    }
}

static void issue(const zkl_lock *set, zkl_mode mode, struct claim *claim, struct ticket *tickets)
{
    for (size_t i = 0; i < set->member_count; i++) {
        const zkl_lock *member = set->members[i];
        member->recipe->issue(member, mode, claim, tickets);
        tickets += member->tickets;
    }
}

static const struct recipe lockset = {.name = "lock set", .plan = plan, .issue = issue};

static int by_path(const void *a, const void *b)
{
    return strcmp((*(zkl_lock *const *)a)->path, (*(zkl_lock *const *)b)->path);
}

/* A set among the locks stands for its members. */
static int count_members(zkl_lock *const *locks, size_t count, size_t *total)
{
    if (!locks || count == 0)
        return error_invalid("a set needs at least one lock");
    for (size_t i = 0; i < count; i++) {
        int result = lock_check(locks[i]);
        if (result != ZKL_OK)
            return result;
        if (locks[i]->client != locks[0]->client)
            return error_invalid("the locks of a set must share one client");
        *total += locks[i]->member_count > 0 ? locks[i]->member_count : 1;
    }
    return ZKL_OK;
}

static void gather(zkl_lock *const *locks, size_t count, zkl_lock **members)
{
    for (size_t i = 0; i < count; i++) {
        lock_freeze(locks[i]);
        if (locks[i]->member_count == 0)
            *members++ = locks[i];
        for (size_t j = 0; j < locks[i]->member_count; j++)
            *members++ = locks[i]->members[j];
    }
}

static bool are_alike(const zkl_lock *a, const zkl_lock *b)
{
    return a->recipe == b->recipe && a->dialect == b->dialect && a->permits == b->permits &&
           a->weight == b->weight;
}

/* A path that is named twice, as two keys of one stripe are, is taken once. */
static int adopt(zkl_lock *set, size_t total)
{
    qsort(set->members, total, sizeof(zkl_lock *), by_path);
    for (size_t i = 0; i < total; i++) {
        zkl_lock *member = set->members[i];
        const zkl_lock *last = i > 0 ? set->members[set->member_count - 1] : NULL;
        if (!last || strcmp(last->path, member->path) != 0)
            set->members[set->member_count++] = lock_ref(member);
        else if (!are_alike(last, member))
            return fault_set(thread_fault(), ZKL_EINVAL,
                             "the set has two different locks on " PATH_FORMAT, member->path);
    }
    return ZKL_OK;
}

int zkl_lockset_new(zkl_lock *const *locks, size_t count, zkl_lock **out)
{
    if (!out)
        return error_invalid("`out` is NULL");
    *out = NULL;
    size_t total = 0;
    int result = count_members(locks, count, &total);
    if (result != ZKL_OK)
        return result;

    /* It has no path of its own; this stands in where holds are found by path. */
    char name[32];
    zkl_lock **members = calloc(total, sizeof(zkl_lock *));
    (void)snprintf(name, sizeof name, "set %p", (void *)members);
    zkl_lock *set = members ? lock_allocate(locks[0]->client, &lockset, name, 0) : NULL;
    if (!set) {
        free(members);
        return error_no_memory();
    }
    set->members = members;
    gather(locks, count, members);
    result = adopt(set, total);
    if (result != ZKL_OK) {
        zkl_lock_free(set);
        return result;
    }
    plan(set);
    *out = set;
    return ZKL_OK;
}
