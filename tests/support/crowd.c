#include "crowd.h"

#include "process.h"
#include "referee.h"

#include <unistd.h>
#include <utlist.h>

struct member {
    struct member *next;
    struct crowd *crowd;
    zkl_lock *lock;
    unsigned weight;
    uint64_t random;
    pthread_t thread;
    _Atomic unsigned grants;
};

struct crowd {
    struct crowd_plan plan;
    struct referee *referee;
    struct member *members;
    size_t size;
    _Atomic bool stopping;
    _Atomic unsigned losses;
};

struct crowd *new_crowd(struct crowd_plan plan)
{
    struct crowd *crowd = scratch(sizeof *crowd);

    crowd->plan = plan;
    crowd->plan.path = plan.path ? plan.path : main_path();
    crowd->referee = new_referee(plan.permits ? plan.permits : 1);
    return crowd;
}

static void dawdle(struct member *member)
{
    /* Now and then for long enough that a successor can list and watch. */
    usleep(draw(&member->random, draw(&member->random, 8) ? 500 : 10000));
}

static void ignore_result(zkl_hold *hold, int result, void *arg)
{
    (void)hold;
    (void)result;
    (void)arg;
}

static void acquire_and_cancel(struct member *member, zkl_mode mode)
{
    zkl_hold *hold;

    OK(zkl_acquire_async(member->lock, mode, ZKL_FOREVER, ignore_result, NULL, &hold));
    dawdle(member);
    OK(zkl_release_async(hold, NULL, NULL));
}

static void release(struct member *member, zkl_hold *hold)
{
    struct crowd *crowd = member->crowd;
    int result = draw(&member->random, 2) ? zkl_release(hold) : zkl_release_async(hold, NULL, NULL);

    crowd->losses += result == ZKL_ELOST;
    if (result != ZKL_OK &&
        !(crowd->plan.stormy && (result == ZKL_ELOST || result == ZKL_EUNAVAILABLE)))
        OK(result);
}

static void use(struct member *member, zkl_hold *hold, zkl_mode mode)
{
    struct crowd *crowd = member->crowd;
    struct claim claim = {.hold = hold, .weight = mode == ZKL_SHARED ? 0 : member->weight};

    referee_enter(crowd->referee, &claim);
    dawdle(member);
    if (crowd->plan.kind->flag == READER && mode == ZKL_EXCLUSIVE && draw(&member->random, 2)) {
        referee_downgrade(crowd->referee, &claim);
        dawdle(member);
    }
    referee_leave(crowd->referee, &claim);
    release(member, hold);
    member->grants++;
}

static void take_turn(struct member *member)
{
    const struct crowd_plan *plan = &member->crowd->plan;
    zkl_mode mode = draw(&member->random, 2) ? plan->kind->mode : ZKL_EXCLUSIVE;
    bool hasty = plan->impatient && draw(&member->random, 2);
    int64_t timeout_ms = hasty ? 3 * (int64_t)draw(&member->random, 4) : ZKL_FOREVER;
    zkl_hold *hold;

    if (hasty && plan->kind->flag & ASYNCHRONOUS_KINDS && draw(&member->random, 2))
        acquire_and_cancel(member, mode);

    int result = acquire(member->lock, mode, timeout_ms, &hold);

    if (result == ZKL_OK)
        use(member, hold, mode);
    else if (!hasty || (result != ZKL_EBUSY && result != ZKL_EUNAVAILABLE))
        OK(result);
}

static void *take_turns(void *arg)
{
    struct member *member = arg;

    while (!member->crowd->stopping) {
        take_turn(member);
        dawdle(member);
    }
    return NULL;
}

static zkl_lock *make_lock(const struct crowd_plan *plan, zkl_client *client, unsigned weight)
{
    if (plan->permits)
        return new_semaphore_at(plan->kind, client, plan->path, plan->permits, weight);
    return new_lock_at(plan->kind, client, plan->path);
}

void crowd_add(struct crowd *crowd, zkl_client *client, size_t threads)
{
    for (size_t i = 0; i < threads; i++) {
        struct member *member = scratch(sizeof *member);

        member->crowd = crowd;
        member->random = ++crowd->size;
        member->weight = crowd->plan.permits && i % 2 ? 2 : 1;
        member->lock = make_lock(&crowd->plan, client, member->weight);
        member->thread = start_thread(take_turns, member);
        LL_PREPEND(crowd->members, member);
    }
}

void crowd_advance(struct crowd *crowd, unsigned grants)
{
    unsigned targets[crowd->size];
    size_t i = 0;

    for (struct member *member = crowd->members; member; member = member->next)
        targets[i++] = member->grants + grants;
    i = 0;
    for (struct member *member = crowd->members; member; member = member->next, i++)
        AWAIT(member->grants >= targets[i]);
}

unsigned crowd_stop(struct crowd *crowd)
{
    crowd->stopping = true;
    for (struct member *member = crowd->members; member; member = member->next)
        join_thread(member->thread);
    return crowd->losses;
}
