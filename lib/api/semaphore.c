/* The semaphore: a gate, and then a lease for each permit, laid out as Curator or kazoo does. */
#include "api/lock.h"
#include "runtime/error.h"

#include <string.h>

/* Room for the gate's path or the leases', in either dialect. */
static size_t room_for(const char *path)
{
    return strlen(path) + sizeof KAZOO_GATE;
}

static void plan(zkl_lock *lock)
{
    bool kazoo = lock->dialect == DIALECT_KAZOO;
    size_t length = strlen(lock->path);
    char *gate = lock->path + length + 1;
    char *leases = gate + room_for(lock->path);
    stpcpy(mempcpy(gate, lock->path, length), kazoo ? KAZOO_GATE : CURATOR_GATE);
    stpcpy(mempcpy(leases, lock->path, length), kazoo ? "" : CURATOR_LEASES);

    lock->rules[0] = lock_rule(lock, gate);
    lock->rules[0].is_gate = true;
    lock->rules[1] = lock_rule(lock, leases);
    lock->tickets = 1 + (size_t)lock->weight;
}

static void issue(const zkl_lock *lock, zkl_mode mode, struct claim *claim, struct ticket *tickets)
{
    (void)mode;
    ticket_init(tickets, claim, &lock->rules[0], ACCESS_EXCLUSIVE);
    for (size_t i = 1; i < lock->tickets; i++) {
        ticket_init(&tickets[i], claim, &lock->rules[1], ACCESS_PERMIT);
        tickets[i].gate = tickets;
    }
}

static const struct recipe semaphore = {.name = "semaphore",
                                        .dialect = DIALECT_CURATOR,
                                        .needs = ACCESS_PERMIT,
                                        .plan = plan,
                                        .issue = issue};

int zkl_semaphore_new(zkl_client *client, const char *path, unsigned permits, zkl_lock **out)
{
    char clean[PATH_SIZE];
    int result = lock_path(client, path, clean, out);
    if (result != ZKL_OK)
        return result;
    if (permits == 0 || permits > ZKL_MAX_PERMITS)
        return fault_set(thread_fault(), permits == 0 ? ZKL_EINVAL : ZKL_ELIMIT,
                         "a semaphore has 1 to %d permits, not %u", ZKL_MAX_PERMITS, permits);
    *out = lock_allocate(client, &semaphore, clean, 2 * room_for(clean));
    if (!*out)
        return error_no_memory();
    (*out)->permits = (uint16_t)permits;
    plan(*out);
    return ZKL_OK;
}
