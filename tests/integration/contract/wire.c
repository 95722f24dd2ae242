/* What an acquire and a release cost, counted at the wire. */
#include "support.h"

static size_t requests(struct proxy *proxy, unsigned operations)
{
    return proxy_count(proxy, REQUESTS(operations));
}

static size_t events(struct proxy *proxy, const char *path)
{
    return proxy_count(proxy, REPLIES(OP_EVENT, path));
}

/* The server gets only what the client sends before it has heard anything. */
static void acquire_in_one_round_trip(const struct kind *kind, struct proxy *proxy, zkl_lock *lock)
{
    proxy_forget(proxy);
    proxy_stall(proxy, REPLY);

    struct actor *actor = start_actor(lock, kind->mode, ZKL_FOREVER);

    AWAIT(requests(proxy, OP_LIST) > 0);
    ck_assert(keeps_waiting(actor));
    proxy_stall(proxy, REQUEST);
    granted(actor);
    ck_assert_uint_eq(requests(proxy, OP_CREATE), 1);
    proxy_heal(proxy);
    OK(finish(actor));
}

TEST(an_uncontended_acquire_is_one_round_trip, .kinds = SINGLE_QUEUE_KINDS)
{
    struct proxy *proxy = new_proxy();
    zkl_lock *lock = new_lock(kind, client_behind(proxy, LONG_SESSION_MS));

    /* The first key is new. No parent may be reaped before the second acquire. */
    make_path(kind->flag == STRIPE ? main_path() : root_path());
    acquire_in_one_round_trip(kind, proxy, lock);
    make_path(text("%s/%s/anchor", main_path(),
                   kind->flag == STRIPE ? text("stripe-%u", zkl_stripe_index(16, "key", 3)) : "x"));
    acquire_in_one_round_trip(kind, proxy, lock);
}

TEST(a_release_wakes_one_waiter, .kinds = SINGLE_QUEUE_KINDS & ~READER)
{
    struct proxy *proxies[5];
    struct actor *actors[COUNT(proxies) + 1] = {holder(kind, new_client())};

    for (size_t i = 0; i < COUNT(proxies); i++) {
        proxies[i] = new_proxy();
        actors[i + 1] = waiter(kind, client_behind(proxies[i], LONG_SESSION_MS));
    }

    const char *released = find_nodes()->path;

    hand_over(actors[0], actors[1]);
    for (size_t i = 1; i < COUNT(proxies); i++) {
        ck_assert_uint_eq(events(proxies[i], released), 0);
        if (i > 1) /* the next in line is told that its predecessor now holds */
            ck_assert_uint_eq(events(proxies[i], NULL), 0);
    }
    for (size_t i = 2; i < COUNT(actors); i++)
        hand_over(actors[i - 1], actors[i]);
    OK(finish(actors[COUNT(proxies)]));
}

TEST(a_handover_between_clients_needs_no_request, .kinds = MUTEX)
{
    struct proxy *proxy = new_proxy();
    zkl_hold *first = take_marked(new_lock(kind, new_client()));
    struct actor *second = waiter(kind, client_behind(proxy, LONG_SESSION_MS));

    for (const struct node *node = find_nodes(); node; node = node->next)
        AWAIT(proxy_count(proxy, REPLIES(OP_GET, node->path, .watch = true)) > 0);
    proxy_stall(proxy, REQUEST);
    ck_assert(!second->answered);
    OK(zkl_release(first));
    OK(zkl_check(granted(second)->hold));
    proxy_heal(proxy);
    OK(finish(second));
}

TEST(a_handover_between_threads_waits_for_nothing, .kinds = SINGLE_QUEUE_KINDS & ~READER)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(kind, client);

    AWAIT(proxy_count(proxy, REPLIES(OP_GET, .watch = true)) >= 2); /* it knows both are there */
    proxy_go_silent(proxy);
    let_go(first);
    OK(zkl_check(granted(second)->hold));
    proxy_heal(proxy);
    OK(finish(first));
    OK(finish(second));
}

TEST(an_idle_lock_costs_the_server_nothing, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();

    new_lock(kind, client_behind(proxy, LONG_SESSION_MS));
    sleep_ms(A_WHILE_MS);
    ck_assert_uint_eq(proxy_count(proxy, FRAMES(OP_ANY, root_path())), 0);
}

static bool is_quiet_for_a_second(struct proxy *proxy)
{
    proxy_forget(proxy);
    sleep_ms(1000);
    return requests(proxy, OP_WORK) == 0;
}

TEST(a_waiter_does_not_poll, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(rival(kind), new_client());
    struct actor *second = waiter(kind, client_behind(proxy, LONG_SESSION_MS));

    AWAIT(is_quiet_for_a_second(proxy));
    hand_over(first, second);
    OK(finish(second));
}

TEST(heartbeats_do_not_grow_with_the_holds)
{
    struct proxy *proxy = new_proxy();
    zkl_lock *lock = new_lock(kind_of(READER), client_behind(proxy, MEDIUM_SESSION_MS));
    zkl_hold *holds[100];
    int64_t began = now_ms();

    for (size_t i = 0; i < COUNT(holds); i++)
        OK(zkl_acquire_async(lock, ZKL_SHARED, ZKL_FOREVER, on_acquired, new_outcome(), &holds[i]));
    AWAIT(requests(proxy, OP_HEARTBEAT) >= 3);
    ck_assert_int_le(requests(proxy, OP_HEARTBEAT), 5 + (now_ms() - began) / 100);
    for (size_t i = 0; i < COUNT(holds); i++)
        OK(zkl_release_async(holds[i], NULL, NULL));
}

enum { THRONG = 1000 };

struct throng {
    zkl_lock *lock;
    _Atomic int inside;
};

static void *pass_through(void *arg)
{
    struct throng *throng = arg;
    zkl_hold *hold;

    OK(zkl_acquire(throng->lock, ZKL_FOREVER, &hold));
    ck_assert_int_eq(++throng->inside, 1);
    throng->inside--;
    OK(zkl_release(hold));
    return NULL;
}

/* Scenario: 1,000 threads on one lock. A herd would cost hundreds of frames for each of them. */
TEST(a_thousand_threads_cost_a_few_frames_each, .kinds = MUTEX | SEMAPHORE, .heavy = true)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    struct actor *first = holder(kind, new_client());
    struct throng throng = {.lock = new_lock(kind, client)};
    pthread_t threads[THRONG];

    for (size_t i = 0; i < THRONG; i++)
        threads[i] = start_thread(pass_through, &throng);
    AWAIT(zkl_client_count(client, ZKL_COUNT_WAITERS) == THRONG);
    OK(finish(first));
    for (size_t i = 0; i < THRONG; i++)
        join_thread(threads[i]);
    ck_assert_uint_le(events(proxy, NULL), 4UL * THRONG);
    ck_assert_uint_le(requests(proxy, OP_WORK), 16UL * THRONG);
}
