/* Holds that belong to a thread. */
#include "support.h"

TEST(holds_are_counted_and_keep_their_token, .kinds = THREAD_OWNED_KINDS)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    struct journal *events = record_events(lock);
    zkl_hold *outer = take(lock, kind->mode);
    struct actor *other = waiter(rival(kind), client);
    zkl_hold *inner;

    OK(acquire(lock, kind->mode, 0, &inner));
    ck_assert_int_eq(zkl_token(inner), zkl_token(outer));
    ck_assert_uint_eq(count_nodes(), 2);
    ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_ACQUIRES), 1);
    OK(zkl_release(outer));
    ck_assert(keeps_waiting(other));
    ck_assert(zkl_lock_held(lock));
    OK(zkl_check(inner));
    OK(zkl_release(inner));
    OK(finish(other));
    AWAIT_JOURNAL(events, "RELEASED");
}

TEST(a_thread_enters_again_through_another_handle, .kinds = THREAD_OWNED_KINDS)
{
    zkl_client *client = new_client();
    zkl_hold *outer = take(new_lock(kind, client), kind->mode);

    OK(cycle(new_lock_at(kind, client, text("%s/", main_path())), kind->mode, 0));
    EXPECT(cycle(new_lock(rival(kind), new_client()), ZKL_EXCLUSIVE, 0), ZKL_EBUSY);
    OK(zkl_release(outer));
}

TEST(entering_as_another_kind_of_lock_is_misuse, .kinds = READER | WRITER)
{
    zkl_client *client = new_client();
    zkl_hold *hold = take(new_lock(kind_of(REENTRANT), client), ZKL_EXCLUSIVE);

    EXPECT(cycle(new_lock(kind, client), kind->mode, 0), ZKL_EMISUSE);
    EXPECT_TEXT(zkl_error_detail(), "wait for itself");
    OK(zkl_release(hold));
}

static int release_with_callback(zkl_hold *hold)
{
    struct outcome *released = new_outcome();
    int result = zkl_release_async(hold, on_released, released);

    return result == ZKL_OK ? await_outcome(released) : result;
}

TEST(an_asynchronous_release_undoes_one_entry_and_reports_on_the_hold, .kinds = THREAD_OWNED_KINDS)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    zkl_hold *holds[5];

    for (size_t i = 0; i < COUNT(holds); i++)
        holds[i] = take(lock, kind->mode);
    OK(zkl_release_async(holds[4], NULL, NULL));
    OK(release_with_callback(holds[3]));
    OK(zkl_check(holds[0]));
    delete_node(newest_node()->path);
    AWAIT(zkl_check(holds[0]) == ZKL_ELOST);
    EXPECT(release_with_callback(holds[2]), ZKL_ELOST);
    undo(client);
    EXPECT(release_with_callback(holds[1]), ZKL_ECLOSED);
    EXPECT(zkl_release(holds[0]), ZKL_ELOST);
}

TEST(entering_again_needs_no_server, .kinds = THREAD_OWNED_KINDS)
{
    struct proxy *proxy = new_proxy();
    zkl_lock *lock = new_lock(kind, client_behind(proxy, LONG_SESSION_MS));
    zkl_hold *outer = take(lock, kind->mode);

    proxy_go_silent(proxy);
    OK(cycle(lock, kind->mode, 0));
    proxy_heal(proxy);
    OK(zkl_release(outer));
}

TEST(a_cancelled_handle_cannot_be_entered_again, .kinds = THREAD_OWNED_KINDS)
{
    zkl_lock *lock = new_lock(kind, new_client());
    zkl_hold *hold = take(lock, kind->mode);

    zkl_lock_cancel(lock);
    EXPECT(cycle(lock, kind->mode, 0), ZKL_ECANCELED);
    OK(zkl_release(hold));
}

TEST(another_thread_may_not_release, .kinds = THREAD_OWNED_KINDS)
{
    zkl_hold *hold = take(new_lock(kind, new_client()), kind->mode);

    EXPECT(release_elsewhere(hold), ZKL_EMISUSE);
    OK(zkl_check(hold));
    OK(zkl_release(hold));
}

TEST(a_lost_hold_cannot_be_entered_again, .kinds = THREAD_OWNED_KINDS)
{
    zkl_lock *lock = new_lock(kind, new_client());
    zkl_hold *outer = take(lock, kind->mode);
    zkl_hold *inner = take(lock, kind->mode);

    delete_node(newest_node()->path);
    AWAIT(zkl_check(outer) == ZKL_ELOST);
    EXPECT(cycle(lock, kind->mode, 0), ZKL_ELOST);
    EXPECT(zkl_release(inner), ZKL_ELOST);
    EXPECT(zkl_release(outer), ZKL_ELOST);
    OK(cycle(lock, kind->mode, 0));
}

/* Nobody may release it, so it stays where LeakSanitizer can see it. */
static zkl_hold *volatile orphan;

static void *take_and_end(void *lock)
{
    orphan = take(lock, ZKL_EXCLUSIVE);
    return NULL;
}

/* A new thread usually gets the pthread_t of the last one that ended. */
TEST(a_new_thread_does_not_inherit_a_dead_ones_hold, .kinds = REENTRANT | WRITER)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);

    join_thread(start_thread(take_and_end, lock));
    EXPECT(try_from(kind, client), ZKL_EBUSY);
    undo(client);
}

TEST(the_asynchronous_call_is_refused)
{
    struct outcome *outcome = new_outcome();
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind_of(REENTRANT), client);
    zkl_hold *hold = scratch(1);

    EXPECT(zkl_acquire_async(lock, ZKL_EXCLUSIVE, 0, on_acquired, outcome, &hold), ZKL_EMISUSE);
    ck_assert_ptr_null(hold);
    undo(client);
    ck_assert_int_eq(outcome->calls, 0);
}
