/* Blocking, try, timed and cancelled acquires, and releases. */
#include "support.h"

TEST(a_free_lock_is_granted, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    struct journal *events = record_events(lock);
    zkl_hold *hold;

    OK(acquire(lock, kind->mode, 0, &hold));
    OK(zkl_check(hold));
    ck_assert_int_gt(zkl_time_left(hold), 0);
    ck_assert_int_le(zkl_time_left(hold), zkl_client_session_timeout(client));
    AWAIT(count_nodes() == kind->nodes);
    ck_assert_int_ge(zkl_token(hold), find_nodes()->created);
    ck_assert_int_le(zkl_token(hold), newest_node()->created);
    OK(zkl_release(hold));
    ck_assert_uint_eq(count_nodes(), 0);
    AWAIT_JOURNAL(events, "RELEASED");
}

TEST(a_try_may_come_before_the_connection, .kinds = EVERY_KIND)
{
    OK(try_from(kind, open_client(servers(), new_config(LONG_SESSION_MS))));
}

TEST(a_try_on_a_held_lock_is_busy, .kinds = EVERY_KIND)
{
    const int64_t timeouts[] = {0, -1, INT64_MIN};
    zkl_client *clients[] = {new_client(), new_client()};
    struct actor *first = holder(rival(kind), clients[0]);

    for (size_t c = 0; c < COUNT(clients); c++)
        for (size_t t = 0; t < COUNT(timeouts); t++)
            EXPECT(finish(contender(kind, clients[c], timeouts[t])), ZKL_EBUSY);
    AWAIT(count_nodes() == kind->nodes);
    OK(finish(first));
}

TEST(a_timed_acquire_lasts_its_length, .kinds = EVERY_KIND)
{
    struct actor *first = holder(rival(kind), new_client());
    struct actor *second = contender(kind, new_client(), TIMED_WAIT_MS);

    EXPECT(finish(second), ZKL_EBUSY);
    ck_assert_int_ge(second->waited_ms, TIMED_WAIT_MS);
    EXPECT_TEXT(second->detail, main_path());
    AWAIT(count_nodes() == kind->nodes);
    OK(finish(first));
}

TEST(a_huge_timeout_does_not_overflow, .kinds = MUTEX | SEMAPHORE | LOCK_SET)
{
    const int64_t timeouts[] = {INT64_MAX - 1, INT64_MAX / 1000, INT64_MAX / 1000000,
                                INT64_MAX / 1000000 + 1, (int64_t)INT32_MAX + 1};
    zkl_client *client = new_client();
    struct actor *last = holder(kind, client);

    for (size_t i = 0; i < COUNT(timeouts); i++) {
        struct actor *next = queued(contender(kind, client, timeouts[i]));

        ck_assert(keeps_waiting(next));
        hand_over(last, next);
        last = next;
    }
    OK(finish(last));
}

TEST(a_waiter_follows_the_holder, .kinds = EVERY_KIND)
{
    struct actor *first = holder(rival(kind), new_client());
    struct actor *second = waiter(kind, new_client());

    ck_assert(keeps_waiting(second));
    hand_over(first, second);
    OK(finish(second));
    AWAIT_JOURNAL(second->events, "QUEUED RELEASED");
}

TEST(released_means_released, .kinds = EVERY_KIND)
{
    zkl_lock *ours = new_lock(kind, new_client());
    zkl_lock *theirs = new_lock(rival(kind), new_client());

    for (int i = 0; i < 10; i++) {
        OK(cycle(ours, kind->mode, 0));
        OK(cycle(theirs, ZKL_EXCLUSIVE, 0));
    }
}

TEST(a_client_never_finds_its_own_past_in_the_way, .kinds = EVERY_KIND)
{
    zkl_lock *lock = new_lock(rival(kind), new_client());
    zkl_hold *hold;

    for (int i = 0; i < 10; i++) {
        OK(zkl_acquire(lock, 0, &hold));
        OK(zkl_release_async(hold, NULL, NULL));
    }
}

TEST(a_failed_try_is_not_in_the_way_of_the_next, .kinds = EVERY_KIND)
{
    zkl_lock *ours = new_lock(kind, new_client());
    zkl_lock *theirs = new_lock(rival(kind), new_client());

    for (int i = 0; i < 5; i++) {
        zkl_hold *hold = take(theirs, ZKL_EXCLUSIVE);

        EXPECT(cycle(ours, kind->mode, 0), ZKL_EBUSY);
        OK(zkl_release(hold));
        OK(cycle(ours, kind->mode, 0));
    }
}

TEST(cancel_ends_pending_and_later_acquires, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    struct actor *first = holder(rival(kind), client);
    struct actor *second = waiter(kind, client);
    struct actor *third = waiter(kind, client);

    dismiss(second);
    EXPECT(cycle(second->lock, kind->mode, ZKL_FOREVER), ZKL_ECANCELED);
    zkl_lock_cancel(first->lock);
    ck_assert(keeps_waiting(third));
    hand_over(first, third);
    OK(finish(third));
    EXPECT(cycle(first->lock, kind->mode, 0), ZKL_ECANCELED);
}

TEST(a_hold_keeps_its_lock_alive, .kinds = EVERY_KIND)
{
    zkl_lock *lock = new_lock(kind, new_client());
    struct journal *events = record_events(lock);
    zkl_hold *hold = take(lock, kind->mode);

    undo(lock);
    EXPECT(try_from(rival(kind), new_client()), ZKL_EBUSY);
    OK(zkl_release(hold));
    AWAIT_JOURNAL(events, "RELEASED");
}

TEST(a_reference_outlives_the_release, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    zkl_hold *hold = zkl_hold_ref(take(lock, kind->mode));
    int64_t token = zkl_token(hold);

    OK(zkl_release(hold));
    OK(try_from(rival(kind), client));
    EXPECT(zkl_release(hold), ZKL_EMISUSE);
    EXPECT(zkl_release_async(hold, NULL, NULL), ZKL_EMISUSE);
    undo(lock);
    undo(client);
    ck_assert_int_ne(zkl_check(hold), ZKL_OK);
    ck_assert_int_eq(zkl_time_left(hold), 0);
    ck_assert_int_eq(zkl_token(hold), token);
    zkl_hold_unref(hold);
}

TEST(a_thread_knows_whether_it_holds, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    struct actor *other = holder(kind, client);

    ck_assert(!zkl_lock_held(other->lock));
    ck_assert(!zkl_lock_held(lock));
    OK(finish(other));

    zkl_hold *hold = take(lock, kind->mode);

    ck_assert(zkl_lock_held(lock));
    ck_assert(zkl_lock_held(other->lock) || kind->flag == LOCK_SET); /* a set has no path */
    ck_assert(!zkl_lock_held(new_lock_at(kind, client, text("%s/other", root_path()))));
    OK(zkl_release(hold));
    ck_assert(!zkl_lock_held(lock));
}

TEST(any_thread_may_release, .kinds = EVERY_KIND & ~THREAD_OWNED_KINDS)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    zkl_hold *hold = take(lock, kind->mode);

    EXPECT(cycle(lock, kind->mode, 0), ZKL_EBUSY);
    OK(release_elsewhere(hold));
    ck_assert(!zkl_lock_held(lock));
    OK(try_from(kind, client));
}

TEST(a_lock_below_another_is_not_in_its_way, .kinds = EVERY_KIND & ~KAZOO_SEMAPHORE)
{
    zkl_client *client = new_client();
    zkl_lock *inner = new_lock_at(kind, client, text("%s/order-42", main_path()));
    zkl_hold *hold = take(inner, kind->mode);

    OK(try_from(rival(kind), client));
    OK(zkl_release(hold));
}
