/* Outages that a hold survives, and calls that must end while ZooKeeper is out of reach. */
#include "support.h"

/* Long enough that a hold survives an outage and a stall of the machine together. */
#define STURDY_SESSION_MS 12000

TEST(a_dropped_connection_costs_neither_hold_nor_place, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    zkl_client *other = new_client();
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(rival(kind), other);
    struct actor *third = waiter(rival(kind), client);
    struct actor *fourth = waiter(rival(kind), other);

    proxy_refuse(proxy);
    AWAIT_JOURNAL(first->events, "SUSPECT");
    OK(zkl_check(first->hold));
    proxy_heal(proxy);
    AWAIT_JOURNAL(first->events, "SUSPECT RESTORED");
    hand_over(first, second);
    hand_over(second, third);
    hand_over(third, fourth);
    OK(finish(fourth));
}

TEST(a_release_and_a_deletion_during_an_outage_are_noticed_after_it, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(rival(kind), new_client());
    struct actor *second = waiter(kind, client_behind(proxy, LONG_SESSION_MS));

    proxy_refuse(proxy);
    OK(finish(first));
    proxy_heal(proxy);
    granted(second);
    sleep_ms(SETTLING_MS);
    proxy_refuse(proxy);
    delete_nodes(0, INT64_MAX);
    proxy_heal(proxy);
    await_event(second, "LOST");
    EXPECT(finish(second), ZKL_ELOST);
}

/* Returns once the hold has been restored so many times, and has as long a lease as it ever has. */
static void expect_to_survive(struct actor *actor, size_t outages, int64_t session_ms)
{
    AWAIT(zkl_check(actor->hold) != ZKL_OK ||
          (journal_count(actor->events, "SUSPECT RESTORED") >= outages &&
           zkl_time_left(actor->hold) > session_ms / 2));
    OK(zkl_check(actor->hold));
}

TEST(a_hold_survives_one_outage_after_another, .kinds = MUTEX)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind, client_behind(proxy, STURDY_SESSION_MS));

    for (size_t outage = 1; outage <= 4; outage++) {
        if (outage % 2 == 0)
            proxy_go_silent(proxy);
        else
            proxy_refuse(proxy);
        sleep_ms(STURDY_SESSION_MS / 4);
        AWAIT(journal_count(first->events, "SUSPECT") >= outage);
        proxy_heal(proxy);
        expect_to_survive(first, outage, STURDY_SESSION_MS);
    }
    OK(finish(first));
}

static void survive_nearly_a_third(void (*cut_off)(struct proxy *proxy))
{
    const int64_t session_ms = 18000;
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind_of(MUTEX), client_behind(proxy, session_ms));

    sleep_ms(session_ms / 2); /* a new session has more time in hand than an old one */
    cut_off(proxy);
    sleep_ms(session_ms * 3 / 10);
    proxy_heal(proxy);
    expect_to_survive(first, 1, session_ms);
    OK(finish(first));
}

TEST(a_hold_survives_refusals_for_nearly_a_third_of_the_session)
{
    survive_nearly_a_third(proxy_refuse);
}

TEST(a_hold_survives_silence_for_nearly_a_third_of_the_session)
{
    survive_nearly_a_third(proxy_go_silent);
}

TEST(a_slow_network_is_no_outage, .kinds = MUTEX | SEMAPHORE)
{
    const int session_ms = 18000; /* here a reconnect after a stall is slow too */
    struct proxy *proxy = new_proxy();

    proxy_delay(proxy, session_ms / 40);

    struct actor *first = holder(kind, client_behind(proxy, session_ms));
    struct actor *second = waiter(kind, new_client());

    sleep_ms(zkl_time_left(first->hold) + A_WHILE_MS);
    hand_over(first, second);
    OK(finish(second));
}

/* libzookeeper would wait for two thirds of the session, and as long again for each new attempt. */
TEST(a_hold_survives_a_server_that_goes_silent, .kinds = EVERY_KIND)
{
    struct proxy *proxies[] = {new_proxy(), new_proxy()};
    const char *both = text("%s,%s", proxy_address(proxies[0]), proxy_address(proxies[1]));
    struct actor *first = holder(kind, connect_client(both, new_config(STURDY_SESSION_MS)));
    struct actor *second = waiter(rival(kind), new_client());
    bool on_second = proxy_links(proxies[1]) > 0;

    proxy_go_silent(proxies[on_second]);
    sleep_ms(zkl_time_left(first->hold) + A_WHILE_MS);
    expect_to_survive(first, 1, STURDY_SESSION_MS);
    hand_over(first, second);
    OK(finish(second));
}

TEST(a_hold_survives_a_silent_connection_to_its_only_server)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind, client_behind(proxy, STURDY_SESSION_MS));

    proxy_freeze(proxy);
    sleep_ms(zkl_time_left(first->hold) + A_WHILE_MS);
    expect_to_survive(first, 1, STURDY_SESSION_MS);
    OK(finish(first));
}

/* Scenario: a wait longer than the session timeout. */
TEST(a_hold_and_a_wait_outlast_the_session_timeout, .kinds = EVERY_KIND)
{
    struct actor *first =
        holder(rival(kind), connect_client(servers(), new_config(MEDIUM_SESSION_MS)));
    struct actor *second = waiter(kind, connect_client(servers(), new_config(MEDIUM_SESSION_MS)));
    int64_t place = newest_node()->created;

    sleep_ms(MEDIUM_SESSION_MS + A_WHILE_MS);
    ck_assert_int_eq(newest_node()->created, place);
    hand_over(first, second);
    OK(finish(second));
}

TEST(an_idle_client_is_granted_with_time_left)
{
    zkl_lock *lock = new_lock(kind, connect_client(servers(), new_config(SHORT_SESSION_MS)));

    sleep_ms(SHORT_SESSION_MS + A_WHILE_MS);

    zkl_hold *hold = take(lock, kind->mode);

    ck_assert_int_gt(zkl_time_left(hold), 0);
    OK(zkl_release(hold));
}

static void expect_unavailable(const struct kind *kind, zkl_client *client)
{
    struct actor *tried = contender(kind, client, 0);
    struct actor *timed = contender(kind, client, 1500);

    EXPECT(finish(tried), ZKL_EUNAVAILABLE);
    EXPECT(finish(timed), ZKL_EUNAVAILABLE);
    ck_assert_int_ge(tried->waited_ms, SHORT_TIMEOUT_MS);
    ck_assert_int_ge(timed->waited_ms, 1500);
    ck_assert_int_lt(timed->waited_ms, LONG_SESSION_MS / 3);
}

TEST(timeouts_hold_with_every_server_down, .kinds = EVERY_KIND)
{
    zkl_client *client = hasty_client(dead_address());
    struct actor *patient = contender(kind, client, ZKL_FOREVER);

    expect_unavailable(kind, client);
    dismiss(patient);
    ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_TIMEOUTS), 2);
}

TEST(timeouts_hold_with_a_silent_server, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = hasty_client(proxy_address(proxy));

    OK(zkl_client_wait(client, PATIENCE_MS));
    proxy_stall(proxy, REPLY);
    expect_unavailable(kind, client);
    proxy_heal(proxy);
}

TEST(a_wait_that_ends_during_an_outage_is_unavailable_and_leaves_no_node, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(rival(kind), new_client());
    struct actor *second =
        queued(contender(kind, client_behind(proxy, LONG_SESSION_MS), TIMED_WAIT_MS));

    proxy_refuse(proxy);
    OK(finish(first));
    EXPECT(finish(second), ZKL_EUNAVAILABLE);
    proxy_heal(proxy);
}

TEST(a_release_out_of_reach_says_so_and_goes_on, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind, hasty_client(proxy_address(proxy)));
    struct actor *second = waiter(rival(kind), new_client());

    proxy_refuse(proxy);
    EXPECT(finish(first), ZKL_EUNAVAILABLE);
    ck_assert(!second->answered);
    proxy_heal(proxy);
    OK(finish(second));
}

TEST(close_returns_with_the_server_silent, .kinds = MUTEX | SEMAPHORE)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, SHORT_SESSION_MS);
    struct actor *first = holder(kind, client);

    proxy_go_silent(proxy);

    struct actor *second = contender(kind, client, ZKL_FOREVER);

    let_go(first);
    AWAIT(zkl_client_count(client, ZKL_COUNT_WAITERS) == 1 &&
          zkl_client_count(client, ZKL_COUNT_HOLDS) == 0);

    int64_t began = now_ms();

    undo(client);
    ck_assert_int_lt(now_ms() - began, PATIENCE_MS / 2);
    ck_assert_int_ne(finish(first), ZKL_OK);
    EXPECT(finish(second), ZKL_ECLOSED);
}

/* With an even number of addresses, libzookeeper spins. */
TEST(attempts_to_connect_are_paced)
{
    struct proxy *proxies[] = {new_proxy(), new_proxy()};
    int64_t began = now_ms();

    proxy_refuse(proxies[0]);
    proxy_refuse(proxies[1]);
    open_client(text("%s,%s", proxy_address(proxies[0]), proxy_address(proxies[1])), NULL);
    sleep_ms(2000);
    for (size_t i = 0; i < COUNT(proxies); i++) {
        AWAIT(proxy_connections(proxies[i]) > 0);
        ck_assert_int_lt(proxy_connections(proxies[i]), (now_ms() - began) / 20);
    }
}

/* So it goes when a request is larger than the server's jute.maxbuffer. */
TEST(a_request_that_always_ends_the_connection_is_sent_ever_more_slowly)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    int64_t began = now_ms();

    proxy_arm(proxy, (struct fault){.at = REQUESTS(OP_CREATE), .action = CUT, .lasting = true});

    struct actor *first = contender(kind, client, ZKL_FOREVER);

    sleep_ms(2000);
    AWAIT(zkl_client_count(client, ZKL_COUNT_RECONNECTS) > 1);
    ck_assert_int_lt(zkl_client_count(client, ZKL_COUNT_RECONNECTS), 12 + (now_ms() - began) / 200);
    proxy_disarm(proxy);
    OK(finish(first));
}

/* Scenario: the server restarts under looping contenders. One server serves every kind at once. */
TEST(contenders_go_on_after_a_restart_and_a_pause, .heavy = true)
{
    struct crowd *crowds[16] = {NULL};
    size_t count = 0;

    use_own_server();

    zkl_client *clients[] = {new_client(), new_client()};

    for (kind = kinds; kind->name; kind++, count++) {
        const char *path = text("%s/%s", root_path(), kind->name);

        crowds[count] = new_crowd((struct crowd_plan){.kind = kind, .path = path, .stormy = true});
        crowd_add(crowds[count], clients[0], 2);
        crowd_add(crowds[count], clients[1], 1);
    }
    crowd_advance(crowds[0], 2);
    control_server("restart");
    crowd_advance(crowds[0], 2);
    control_server("pause");
    sleep_ms(A_WHILE_MS);
    control_server("resume");
    for (size_t i = 0; i < count; i++) {
        crowd_advance(crowds[i], 2);
        crowd_stop(crowds[i]);
    }
    /* This figure also covers watches on children, but only a server of our own can give it. */
    AWAIT(server_metric("zk_watch_count") == 0);
}
