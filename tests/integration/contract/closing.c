/* A client may be closed at any moment, with anything alive. */
#include "support.h"

#include <stdio.h>

TEST(close_loses_holds_and_wakes_waiters, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    struct actor *first = holder(rival(kind), client);
    struct actor *second = waiter(kind, client);
    struct actor *outsider = waiter(rival(kind), new_client());

    undo(client);
    ck_assert_int_ne(zkl_check(first->hold), ZKL_OK);
    ck_assert_str_eq(journal_text(first->events), "LOST RELEASED");
    EXPECT(finish(second), ZKL_ECLOSED);
    OK(finish(outsider));
    EXPECT(finish(first), ZKL_ELOST);
    ck_assert_str_eq(journal_text(first->events), "LOST RELEASED");
}

/* Returns whether the server must have answered. The close does not wait long for a slow one. */
static bool close_in_time(zkl_client *client)
{
    int64_t began = now_ms();

    undo(client);
    return now_ms() - began < 1000;
}

TEST(close_ends_the_session_before_it_returns, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    struct actor *first = holder(kind, client);

    ck_assert_uint_gt(count_nodes(), 0);
    if (close_in_time(client))
        ck_assert_uint_eq(count_nodes(), 0);
    EXPECT(finish(first), ZKL_ELOST);
}

/* Scenario: an acquire on a closed client. */
TEST(a_lock_outlives_its_client, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);

    undo(client);
    EXPECT(cycle(lock, kind->mode, 0), ZKL_ECLOSED);
    EXPECT(cycle(lock, kind->mode, ZKL_FOREVER), ZKL_ECLOSED);
    ck_assert(!zkl_lock_held(lock));
    zkl_lock_cancel(lock);
}

TEST(close_runs_done_for_pending_calls, .kinds = ASYNCHRONOUS_KINDS)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    struct actor *first = holder(rival(kind), new_client());
    struct outcome *acquired = new_outcome();
    struct outcome *released = new_outcome();
    zkl_hold *elsewhere =
        take(new_lock_at(kind, client, text("%s/other", root_path())), kind->mode);
    zkl_hold *hold;
    zkl_hold *refused;

    OK(zkl_acquire_async(lock, kind->mode, ZKL_FOREVER, on_acquired, acquired, &hold));
    OK(zkl_release_async(elsewhere, on_released, released));
    undo(client);
    ck_assert_int_eq(acquired->calls, 1);
    EXPECT(acquired->result, ZKL_ECLOSED);
    ck_assert_int_eq(released->calls, 1);
    EXPECT(zkl_acquire_async(lock, kind->mode, 0, on_acquired, acquired, &refused), ZKL_ECLOSED);
    ck_assert_ptr_null(refused);
    ck_assert_int_ne(zkl_release(hold), ZKL_EMISUSE);
    OK(finish(first));
}

/* No thread is left to run `done`, so either the call says so or somebody has run it. */
TEST(a_release_after_close_keeps_its_word, .kinds = MUTEX | LOCK_SET)
{
    zkl_client *client = new_client();
    zkl_hold *hold = take(new_lock(kind, client), kind->mode);
    struct outcome *released = new_outcome();

    undo(client);

    int result = zkl_release_async(hold, on_released, released);

    EXPECT(result == ZKL_OK ? await_outcome(released) : ZKL_ELOST, ZKL_ELOST);
    ck_assert_int_ne(result, ZKL_EMISUSE);
}

/* Scenario: close races a wake-up. */
TEST(close_races_a_grant, .kinds = EVERY_KIND)
{
    zkl_client *other = new_client();

    for (unsigned delay_us = 0; delay_us < 20000; delay_us += 500 + delay_us) {
        zkl_client *client = new_client();
        struct actor *first = holder(rival(kind), other);
        struct actor *second = waiter(kind, client);

        let_go(first);
        usleep(delay_us);

        bool in_time = close_in_time(client);
        int expected = await_result(second) == ZKL_OK ? ZKL_ELOST : ZKL_ECLOSED;

        EXPECT(finish(second), expected);
        OK(finish(first));
        if (in_time)
            ck_assert_uint_eq(count_nodes(), 0);
    }
}

/* libzookeeper can leave the session open when it is closed with requests in flight. */
TEST(close_with_requests_in_flight_leaves_no_node, .kinds = ASYNCHRONOUS_KINDS)
{
    zkl_client *client = new_client();
    zkl_hold *holds[30];

    make_path(root_path());
    for (size_t i = 0; i < COUNT(holds); i++)
        OK(zkl_acquire_async(new_lock_at(kind, client, text("%s/%zu", root_path(), i % 5)),
                             kind->mode, ZKL_FOREVER, on_acquired, new_outcome(), &holds[i]));
    undo(client);
    for (size_t i = 0; i < COUNT(holds); i++)
        ck_assert_int_ne(zkl_release(holds[i]), ZKL_EMISUSE);
}

TEST(close_loses_holds_before_it_sends_anything, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(rival(kind), new_client());

    proxy_arm(proxy, (struct fault){.at = REPLIES(OP_CLOSE), .action = STALL});

    pthread_t closer = undo_elsewhere(client);

    granted(second);
    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    proxy_heal(proxy);
    join_thread(closer);
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(second));
}

static void *wait_for_connection(void *client)
{
    EXPECT(zkl_client_wait(client, ZKL_FOREVER), ZKL_ECLOSED);
    return NULL;
}

static void *ask_who_leads(void *client)
{
    char *leader;

    EXPECT(zkl_leader(client, main_path(), NULL, &leader), ZKL_ECLOSED);
    return NULL;
}

static void note_sleeper(int thread, void *count)
{
    char state[256] = "";
    FILE *file = fopen(text("/proc/%d/stat", thread), "re");

    if (file && fgets(state, sizeof state, file))
        *(size_t *)count += strstr(state, "(caller) S") != NULL;
    if (file)
        fclose(file);
}

static size_t count_sleeping_callers(void)
{
    size_t count = 0;

    visit_threads(note_sleeper, &count);
    return count;
}

/* The calls must have begun, since the client is gone for any that begin after the close. */
TEST(close_wakes_every_other_blocked_call)
{
    zkl_client *client = open_client(dead_address(), new_config(LONG_SESSION_MS));
    pthread_t threads[] = {start_thread(wait_for_connection, client),
                           start_thread(ask_who_leads, client)};

    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_setname_np(threads[i], "caller");
    sleep_ms(A_WHILE_MS);
    AWAIT(count_sleeping_callers() == COUNT(threads));
    undo(client);
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
}

struct farewell {
    zkl_client *client;
    _Atomic bool over;
};

static void close_when_done(zkl_hold *hold, int result, void *arg)
{
    struct farewell *farewell = arg;

    OK(result);
    undo(farewell->client);
    EXPECT(zkl_check(hold), ZKL_ELOST);
    farewell->over = true;
}

TEST(a_callback_may_close_its_client, .kinds = ASYNCHRONOUS_KINDS)
{
    struct farewell farewell = {.client = new_client()};
    zkl_lock *lock = new_lock(kind, farewell.client);
    struct journal *events = record_events(lock);
    zkl_hold *hold;

    OK(zkl_acquire_async(lock, kind->mode, ZKL_FOREVER, close_when_done, &farewell, &hold));
    AWAIT(farewell.over);
    AWAIT_JOURNAL(events, "LOST RELEASED");
    EXPECT(zkl_release(hold), ZKL_ELOST);
}
