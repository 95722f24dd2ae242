/* Where and how callbacks run, and the descriptor for event loops. */
#include "support.h"

#include <poll.h>

struct scene {
    zkl_client *client;
    zkl_lock *lock;
    _Atomic int running;
    _Atomic int finished;
    _Atomic bool may_return;
    pthread_t thread;
};

static zkl_hold *begin(struct scene *scene, zkl_done_fn *done)
{
    zkl_hold *hold;

    OK(zkl_acquire_async(scene->lock, ZKL_EXCLUSIVE, ZKL_FOREVER, done, scene, &hold));
    return hold;
}

static struct scene *new_scene(const struct kind *kind, int64_t session_ms, bool dispatch)
{
    struct scene *scene = scratch(sizeof *scene);
    zkl_config *config = new_config(session_ms);

    if (dispatch)
        zkl_config_use_dispatch(config);
    scene->client = connect_client(servers(), config);
    scene->lock = new_lock(kind, scene->client);
    return scene;
}

static bool is_due(struct scene *scene)
{
    struct pollfd descriptor = {.fd = zkl_client_fd(scene->client), .events = POLLIN};

    ck_assert_int_ge(descriptor.fd, 0);
    return poll(&descriptor, 1, 0) == 1;
}

static void note_thread(zkl_hold *hold, int result, void *arg)
{
    struct scene *scene = arg;

    (void)hold;
    (void)result;
    scene->thread = pthread_self();
    scene->finished++;
}

static void try_to_block(zkl_hold *hold, int result, void *arg)
{
    struct scene *scene = arg;
    char *leader;
    zkl_run *run;

    OK(result);
    EXPECT(cycle(scene->lock, ZKL_EXCLUSIVE, 0), ZKL_EMISUSE);
    EXPECT(zkl_release(hold), ZKL_EMISUSE);
    EXPECT(zkl_client_wait(scene->client, 1), ZKL_EMISUSE);
    EXPECT(zkl_leader(scene->client, main_path(), NULL, &leader), ZKL_EMISUSE);
    EXPECT(zkl_revoke(scene->client, main_path(), ZKL_EVERY_HOLDER), ZKL_EMISUSE);
    EXPECT(zkl_once_per_key(hold, "job", 0, &run), ZKL_EMISUSE);
    EXPECT(zkl_client_dispatch(scene->client), ZKL_EMISUSE);
    /* These take the library's lock, so it cannot be held here. */
    OK(zkl_check(hold));
    ck_assert_uint_eq(zkl_client_count(scene->client, ZKL_COUNT_HOLDS), 1);
    undo(new_lock(kind_of(MUTEX), scene->client));
    scene->finished++;
}

TEST(a_blocking_call_in_a_callback_is_misuse)
{
    for (int dispatch = 0; dispatch <= 1; dispatch++) {
        struct scene *scene = new_scene(kind, LONG_SESSION_MS, dispatch);
        zkl_hold *hold = begin(scene, try_to_block);

        AWAIT((dispatch && zkl_client_dispatch(scene->client) < 0) || scene->finished);
        ck_assert_int_eq(scene->finished, 1);
        OK(zkl_release(hold));
    }
}

static void dwell(zkl_hold *hold, int result, void *arg)
{
    struct scene *scene = arg;

    (void)hold;
    (void)result;
    ck_assert_int_eq(++scene->running, 1);
    while (!scene->may_return)
        sleep_ms(10);
    sleep_ms(2);
    scene->running--;
    scene->finished++;
}

TEST(a_slow_callback_delays_nothing_but_callbacks)
{
    struct scene *scene = new_scene(kind, MEDIUM_SESSION_MS, false);
    zkl_hold *hold = begin(scene, dwell);

    AWAIT(scene->running);
    sleep_ms(MEDIUM_SESSION_MS + A_WHILE_MS);
    OK(zkl_check(hold));
    OK(cycle(new_lock_at(kind, scene->client, text("%s/other", root_path())), kind->mode, 0));
    OK(zkl_release(hold));
    ck_assert_int_eq(scene->finished, 0);
    scene->may_return = true;
}

static void expect_close_to_wait(struct scene *scene, zkl_hold *hold)
{
    AWAIT(scene->running);

    pthread_t closer = undo_elsewhere(scene->client);

    AWAIT(zkl_check(hold) == ZKL_ELOST);
    sleep_ms(A_WHILE_MS);
    ck_assert_int_ne(pthread_tryjoin_np(closer, NULL), 0);
    scene->may_return = true;
    join_thread(closer);
    EXPECT(zkl_release(hold), ZKL_ELOST);
}

TEST(close_waits_for_a_running_callback)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, false);

    expect_close_to_wait(scene, begin(scene, dwell));
}

static void *dispatch_once(void *arg)
{
    struct scene *scene = arg;

    AWAIT(is_due(scene));
    ck_assert_int_eq(zkl_client_dispatch(scene->client), 1);
    return NULL;
}

TEST(close_waits_for_a_callback_that_another_thread_dispatches)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, true);
    pthread_t dispatcher = start_thread(dispatch_once, scene);

    expect_close_to_wait(scene, begin(scene, dwell));
    join_thread(dispatcher);
}

enum { CALLS = 30 };

static void *dispatch_all(void *arg)
{
    struct scene *scene = arg;

    AWAIT(zkl_client_dispatch(scene->client) < 0 || scene->finished == CALLS);
    return NULL;
}

TEST(callbacks_run_one_at_a_time_even_with_two_dispatchers)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, true);
    pthread_t threads[] = {start_thread(dispatch_all, scene), start_thread(dispatch_all, scene)};

    scene->may_return = true;
    for (int i = 0; i < CALLS; i++)
        OK(zkl_release_async(begin(scene, dwell), NULL, NULL));
    for (size_t i = 0; i < COUNT(threads); i++)
        join_thread(threads[i]);
    ck_assert_int_eq(scene->finished, CALLS);
}

TEST(callbacks_wait_for_the_dispatch_call, .kinds = ASYNCHRONOUS_KINDS & ~READER)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, true);
    struct journal *events = record_events(scene->lock);

    ck_assert(!is_due(scene));
    ck_assert_int_eq(zkl_client_dispatch(scene->client), 0);

    zkl_hold *hold = begin(scene, note_thread);

    AWAIT(zkl_check(hold) == ZKL_OK);
    AWAIT(is_due(scene));
    OK(zkl_release(hold));
    ck_assert_int_eq(scene->finished, 0);
    ck_assert(is_due(scene));
    ck_assert_int_eq(zkl_client_dispatch(scene->client), 2);
    ck_assert(pthread_equal(scene->thread, pthread_self()));
    ck_assert_str_eq(journal_text(events), "RELEASED");
    ck_assert(!is_due(scene));
}

TEST(a_loss_shows_without_a_dispatch_call)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, true);
    struct journal *events = record_events(scene->lock);
    zkl_hold *hold = take(scene->lock, kind->mode);

    delete_node(newest_node()->path);
    AWAIT(zkl_check(hold) == ZKL_ELOST);
    AWAIT(is_due(scene));
    ck_assert_str_eq(journal_text(events), "");
    ck_assert_int_eq(zkl_client_dispatch(scene->client), 1);
    ck_assert_str_eq(journal_text(events), "LOST");
    EXPECT(zkl_release(hold), ZKL_ELOST);
}

TEST(two_outages_before_a_dispatch_call_are_told_as_one)
{
    struct proxy *proxy = new_proxy();
    zkl_config *config = new_config(LONG_SESSION_MS);

    zkl_config_use_dispatch(config);

    zkl_client *client = connect_client(proxy_address(proxy), config);
    struct actor *first = holder(kind, client);

    proxy_cut(proxy);
    OK(cycle(new_lock_at(kind, client, text("%s/other", root_path())), kind->mode, PATIENCE_MS));
    proxy_refuse(proxy);
    AWAIT(zkl_client_wait(client, 1) == ZKL_EUNAVAILABLE);
    ck_assert_int_gt(zkl_client_dispatch(client), 0);
    ck_assert_str_eq(journal_text(first->events), "SUSPECT");
    proxy_heal(proxy);
    AWAIT(zkl_client_dispatch(client) > 0);
    ck_assert_str_eq(journal_text(first->events), "SUSPECT RESTORED");
    OK(finish(first));
}

TEST(close_runs_what_was_not_dispatched)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, true);
    zkl_hold *holds[] = {begin(scene, note_thread), begin(scene, note_thread)};

    undo(scene->client);
    ck_assert_int_eq(scene->finished, 2);
    ck_assert(pthread_equal(scene->thread, pthread_self()));
    for (size_t i = 0; i < COUNT(holds); i++)
        ck_assert_int_ne(zkl_release(holds[i]), ZKL_EMISUSE);
}

static void close_client(zkl_hold *hold, int result, void *arg)
{
    struct scene *scene = arg;

    OK(result);
    OK(zkl_release_async(hold, NULL, NULL));
    undo(scene->lock);
    undo(scene->client);
    scene->finished++;
}

TEST(a_dispatched_callback_may_free_everything)
{
    struct scene *scene = new_scene(kind, LONG_SESSION_MS, true);
    struct journal *events = record_events(scene->lock);

    begin(scene, close_client);
    AWAIT(is_due(scene));
    ck_assert_int_ge(zkl_client_dispatch(scene->client), 1);
    ck_assert_int_eq(scene->finished, 1);
    ck_assert_str_eq(journal_text(events), "RELEASED");
}

TEST(dispatch_is_only_for_clients_that_asked_for_it)
{
    zkl_client *client = new_client();

    EXPECT(zkl_client_fd(client), ZKL_EMISUSE);
    EXPECT(zkl_client_dispatch(client), ZKL_EMISUSE);
}
