/* Servers that are down for good, and names that stop resolving or move. */
#include "support.h"

static size_t proxy_in_use(struct proxy **proxies, size_t count, zkl_lock *lock)
{
    size_t in_use = 0;

    for (size_t i = 0; i < count; i++)
        proxy_forget(proxies[i]);
    OK(cycle(lock, ZKL_EXCLUSIVE, PATIENCE_MS));
    while (in_use < count && !proxy_count(proxies[in_use], REPLIES(OP_DELETE)))
        in_use++;
    return in_use;
}

/* Leaves each server in turn as the only one that is up. */
static void expect_to_reach_each_of(size_t count)
{
    struct proxy *proxies[count];
    const char *all = "";

    for (size_t i = 0; i < count; i++) {
        proxies[i] = new_proxy();
        all = text("%s,%s", proxy_address(proxies[i]), all);
    }

    zkl_client *client = connect_client(all, new_config(LONG_SESSION_MS));
    zkl_lock *probe = new_lock_at(kind_of(MUTEX), client, text("%s/probe", root_path()));
    struct actor *first = holder(kind_of(MUTEX), client);

    for (size_t turn = 0; turn < 2 * count; turn++) {
        size_t up = turn < count ? turn : 2 * count - 1 - turn;

        for (size_t i = 0; i < count; i++)
            (i == up ? proxy_heal : proxy_refuse)(proxies[i]);
        ck_assert_uint_eq(proxy_in_use(proxies, count, probe), up);
    }
    OK(finish(first));
}

/* With an even number of addresses, libzookeeper tries only every other one. */
TEST(either_of_two_servers_is_enough)
{
    expect_to_reach_each_of(2);
}

TEST(any_of_four_servers_is_enough)
{
    expect_to_reach_each_of(4);
}

static zkl_client *client_by_name(struct proxy *proxy, int64_t session_ms)
{
    return open_client(text(KNOWN_HOST ":%u", proxy_port(proxy)), new_config(session_ms));
}

/* Left to itself, libzookeeper resolves on every turn of its loop, and stops if that fails. */
TEST(requests_need_no_lookups)
{
    zkl_lock *lock = new_lock(kind, client_by_name(new_proxy(), LONG_SESSION_MS));

    OK(cycle(lock, kind->mode, PATIENCE_MS));

    unsigned lookups = count_lookups();

    ck_assert_uint_gt(lookups, 0);
    for (int i = 0; i < 20; i++)
        OK(cycle(lock, kind->mode, PATIENCE_MS));
    ck_assert_uint_eq(count_lookups(), lookups);
}

static void hold_and_reconnect_while(enum resolver_state state)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind_of(MUTEX), client_by_name(proxy, MEDIUM_SESSION_MS));

    set_resolver(state);
    proxy_cut(proxy);
    sleep_ms(zkl_time_left(first->hold) + A_WHILE_MS);
    OK(zkl_check(first->hold));
    OK(finish(first));
    set_resolver(RESOLVER_UP);
}

TEST(a_hold_survives_a_reconnect_while_lookups_fail)
{
    hold_and_reconnect_while(RESOLVER_DOWN);
}

TEST(a_hold_survives_a_reconnect_while_lookups_hang)
{
    hold_and_reconnect_while(RESOLVER_HANGING);
}

TEST(a_client_opened_during_a_dns_outage_connects_after_it)
{
    const enum resolver_state outages[] = {RESOLVER_DOWN, RESOLVER_HANGING};

    for (size_t i = 0; i < COUNT(outages); i++) {
        set_resolver(outages[i]);

        zkl_client *client = client_by_name(new_proxy(), LONG_SESSION_MS);

        EXPECT(finish(contender(kind, client, 500)), ZKL_EUNAVAILABLE);
        set_resolver(RESOLVER_UP);
        OK(finish(holder(kind, client)));
    }
}

TEST(a_name_that_moves_is_followed)
{
    struct proxy *proxy = new_proxy();
    const char *old_home = dead_twin_of(proxy_port(proxy));

    set_known_host(old_home);

    zkl_client *client = client_by_name(proxy, LONG_SESSION_MS);

    EXPECT(zkl_client_wait(client, 500), ZKL_EUNAVAILABLE);
    set_known_host("127.0.0.1");
    OK(zkl_client_wait(client, 0));
}

TEST(close_does_not_wait_for_a_lookup_that_hangs)
{
    set_resolver(RESOLVER_HANGING);

    zkl_client *client = client_by_name(new_proxy(), LONG_SESSION_MS);
    zkl_lock *lock = new_lock(kind, client);

    AWAIT(count_lookups() > 0);
    undo(client);
    EXPECT(cycle(lock, kind->mode, 0), ZKL_ECLOSED);
    set_resolver(RESOLVER_UP);
}
