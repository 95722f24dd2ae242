#include "actor.h"

#include "inspector.h"
#include "process.h"
#include "server.h"

#include <string.h>

static void *act(void *arg)
{
    struct actor *actor = arg;
    int64_t began = now_ms();

    actor->hold = (zkl_hold *)actor; /* a failure must overwrite this */
    actor->result = acquire(actor->lock, actor->mode, actor->timeout_ms, &actor->hold);
    actor->waited_ms = now_ms() - began;
    actor->detail = text("%s", zkl_error_detail());
    if (actor->result != ZKL_OK) {
        ck_assert_ptr_null(actor->hold);
        actor->answered = true;
        return NULL;
    }
    actor->token = zkl_token(actor->hold);
    actor->answered = true;
    sem_wait(&actor->may_release);
    actor->release_result = zkl_release(actor->hold);
    return NULL;
}

struct actor *start_actor(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms)
{
    struct actor *actor = scratch(sizeof *actor);

    actor->lock = lock;
    actor->mode = mode;
    actor->timeout_ms = timeout_ms;
    actor->events = record_events(lock);
    sem_init(&actor->may_release, false, 0);
    actor->thread = start_thread(act, actor);
    return actor;
}

struct actor *contender(const struct kind *kind, zkl_client *client, int64_t timeout_ms)
{
    return start_actor(new_lock(kind, client), kind->mode, timeout_ms);
}

struct actor *holder(const struct kind *kind, zkl_client *client)
{
    return granted(contender(kind, client, ZKL_FOREVER));
}

struct actor *waiter(const struct kind *kind, zkl_client *client)
{
    return queued(contender(kind, client, ZKL_FOREVER));
}

struct actor *after_waiting(zkl_lock *lock)
{
    struct actor *obstacle = holder(kind_of(MUTEX), new_client());
    struct actor *actor = queued(start_actor(lock, ZKL_EXCLUSIVE, ZKL_FOREVER));

    hand_over(obstacle, actor);
    return actor;
}

static void *finish_when_awaited(void *actor)
{
    AWAIT(count_nodes() > 1 && count_watches() > 1);
    OK(finish(actor));
    return NULL;
}

zkl_hold *take_marked(zkl_lock *lock)
{
    pthread_t obstacle = start_thread(finish_when_awaited, holder(kind_of(MUTEX), new_client()));
    zkl_hold *hold = take(lock, ZKL_EXCLUSIVE);

    join_thread(obstacle);
    AWAIT(strstr(node_data(newest_node()->path), "held="));
    return hold;
}

struct actor *granted(struct actor *actor)
{
    await_result(actor);
    ck_assert_msg(actor->result == ZKL_OK, "an acquire gave %d: %s", actor->result, actor->detail);
    return actor;
}

struct actor *queued(struct actor *actor)
{
    AWAIT(actor->answered || journal_count(actor->events, "QUEUED") > 0);
    ck_assert_msg(!actor->answered, "an acquire gave %d and did not wait: %s", actor->result,
                  actor->detail);
    return actor;
}

int await_result(struct actor *actor)
{
    AWAIT(actor->answered);
    return actor->result;
}

void await_event(struct actor *actor, const char *event)
{
    for (int64_t since = now_ms(); journal_count(actor->events, event) == 0;)
        ck_assert_msg(keep_waiting(since), "no %s came, only \"%s\"", event,
                      journal_text(actor->events));
}

bool keeps_waiting(struct actor *actor)
{
    sleep_ms(A_WHILE_MS);
    return !actor->answered;
}

void let_go(struct actor *actor)
{
    sem_post(&actor->may_release);
}

int finish(struct actor *actor)
{
    await_result(actor);
    let_go(actor);
    join_thread(actor->thread);
    return actor->result != ZKL_OK ? actor->result : actor->release_result;
}

void dismiss(struct actor *actor)
{
    zkl_lock_cancel(actor->lock);
    EXPECT(finish(actor), ZKL_ECANCELED);
}

void hand_over(struct actor *from, struct actor *to)
{
    ck_assert_msg(!to->answered, "an acquire gave %d before its turn", to->result);
    OK(finish(from));
    OK(zkl_check(granted(to)->hold));
    if (to->mode == ZKL_EXCLUSIVE)
        ck_assert_int_gt(to->token, from->token);
}

int try_from(const struct kind *kind, zkl_client *client)
{
    return finish(contender(kind, client, 0));
}

struct errand {
    zkl_hold *hold;
    int result;
};

static void *run_errand(void *arg)
{
    struct errand *errand = arg;

    errand->result = zkl_release(errand->hold);
    return NULL;
}

int release_elsewhere(zkl_hold *hold)
{
    struct errand errand = {.hold = hold};

    join_thread(start_thread(run_errand, &errand));
    return errand.result;
}

static void *run_undo(void *object)
{
    undo(object);
    return NULL;
}

pthread_t undo_elsewhere(void *object)
{
    return start_thread(run_undo, object);
}
