/* The asynchronous calls, and who owns what. */
#include "support.h"

static zkl_hold *begin(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms, struct outcome *outcome)
{
    zkl_hold *hold;

    OK(zkl_acquire_async(lock, mode, timeout_ms, on_acquired, outcome, &hold));
    return hold;
}

/* An acquire on a lock that another client holds. */
struct scene {
    struct actor *obstacle;
    zkl_lock *lock;
    struct journal *events;
    struct outcome *acquired;
    zkl_hold *hold;
};

static struct scene begin_behind_a_holder(const struct kind *kind, int64_t timeout_ms)
{
    struct scene scene = {.obstacle = holder(rival(kind), new_client()),
                          .lock = new_lock(kind, new_client()),
                          .acquired = new_outcome()};

    scene.events = record_events(scene.lock);
    scene.hold = begin(scene.lock, kind->mode, timeout_ms, scene.acquired);
    return scene;
}

TEST(done_reports_the_grant_and_the_release, .kinds = ASYNCHRONOUS_KINDS)
{
    struct scene scene = begin_behind_a_holder(kind, ZKL_FOREVER);
    struct outcome *released = new_outcome();

    AWAIT_JOURNAL(scene.events, "QUEUED");
    EXPECT(zkl_check(scene.hold), ZKL_EBUSY);
    ck_assert_int_eq(zkl_token(scene.hold), 0);
    ck_assert_int_eq(zkl_time_left(scene.hold), 0);
    ck_assert_int_eq(scene.acquired->calls, 0);
    OK(finish(scene.obstacle));
    OK(await_outcome(scene.acquired));
    ck_assert_ptr_eq(scene.acquired->hold, scene.hold);
    OK(zkl_check(scene.hold));
    ck_assert(!zkl_lock_held(scene.lock));
    OK(zkl_release_async(scene.hold, on_released, released));
    OK(await_outcome(released));
    ck_assert_uint_eq(count_nodes(), 0);
    AWAIT_JOURNAL(scene.events, "QUEUED RELEASED");
}

TEST(a_failed_acquire_leaves_before_its_release, .kinds = ASYNCHRONOUS_KINDS)
{
    struct scene scene = begin_behind_a_holder(kind, 0);

    EXPECT(await_outcome(scene.acquired), ZKL_EBUSY);
    EXPECT_TEXT(scene.acquired->detail, main_path());
    ck_assert_int_ne(zkl_check(scene.hold), ZKL_OK);
    ck_assert_int_eq(zkl_token(scene.hold), 0);
    AWAIT(count_nodes() == kind->nodes);
    ck_assert_int_ne(zkl_release(scene.hold), ZKL_EMISUSE);
    AWAIT(journal_ends_with(scene.events, "RELEASED"));
    OK(finish(scene.obstacle));
}

TEST(a_release_cancels_a_pending_acquire, .kinds = ASYNCHRONOUS_KINDS)
{
    struct scene scene = begin_behind_a_holder(kind, ZKL_FOREVER);
    struct outcome *released = new_outcome();

    AWAIT_JOURNAL(scene.events, "QUEUED");
    OK(zkl_release_async(scene.hold, on_released, released));
    EXPECT(await_outcome(scene.acquired), ZKL_ECANCELED);
    OK(await_outcome(released));
    ck_assert_uint_eq(count_nodes(), kind->nodes);
    AWAIT_JOURNAL(scene.events, "QUEUED RELEASED");
    OK(finish(scene.obstacle));
}

TEST(done_runs_once_whenever_the_cancel_comes, .kinds = ASYNCHRONOUS_KINDS)
{
    zkl_lock *lock = new_lock(kind, new_client());

    for (unsigned delay_us = 0; delay_us < 30000; delay_us += 100 + delay_us / 4) {
        struct outcome *acquired = new_outcome();
        zkl_hold *hold = begin(lock, kind->mode, ZKL_FOREVER, acquired);

        usleep(delay_us);
        OK(zkl_release_async(hold, NULL, NULL));
        if (await_outcome(acquired) != ZKL_OK)
            EXPECT(acquired->result, ZKL_ECANCELED);
    }
}

TEST(one_thread_may_queue_many_acquires, .kinds = ASYNCHRONOUS_KINDS & ~READER)
{
    zkl_lock *lock = new_lock(kind, new_client());
    struct outcome *outcomes[8];
    zkl_hold *holds[COUNT(outcomes)];

    for (size_t i = 0; i < COUNT(holds); i++)
        holds[i] = begin(lock, kind->mode, ZKL_FOREVER, outcomes[i] = new_outcome());
    for (size_t i = 0; i < COUNT(holds); i++) {
        OK(await_outcome(outcomes[i]));
        for (size_t later = i + 1; later < COUNT(holds); later++)
            EXPECT(zkl_check(holds[later]), ZKL_EBUSY);
        OK(release_elsewhere(holds[i]));
    }
}

struct chain {
    zkl_lock *lock;
    zkl_mode mode;
    pthread_t starter;
    zkl_hold *hold;
    _Atomic int links_left;
};

static void forge_link(zkl_hold *hold, int result, void *arg)
{
    struct chain *chain = arg;

    OK(result);
    ck_assert(!pthread_equal(pthread_self(), chain->starter));
    ck_assert_ptr_eq(hold, chain->hold);
    OK(zkl_release_async(hold, NULL, NULL));
    ck_assert_int_ne(zkl_check(hold), ZKL_OK); /* it is still borrowed */

    int links_left = chain->links_left - 1;

    if (links_left > 0)
        OK(zkl_acquire_async(chain->lock, chain->mode, ZKL_FOREVER, forge_link, chain,
                             &chain->hold));
    chain->links_left = links_left;
}

TEST(done_may_release_and_acquire_again, .kinds = ASYNCHRONOUS_KINDS)
{
    struct chain chain = {new_lock(kind, new_client()), kind->mode, pthread_self(), NULL, 20};

    OK(zkl_acquire_async(chain.lock, chain.mode, ZKL_FOREVER, forge_link, &chain, &chain.hold));
    AWAIT(chain.links_left == 0);
}

TEST(an_event_callback_applies_to_later_acquires, .kinds = ASYNCHRONOUS_KINDS)
{
    zkl_lock *lock = new_lock(kind, new_client());
    struct journal *early = record_events(lock);
    zkl_hold *hold = take(lock, kind->mode);
    struct journal *late = record_events(lock);

    OK(zkl_release(hold));
    AWAIT_JOURNAL(early, "RELEASED");
    ck_assert_str_eq(journal_text(late), "");
}
