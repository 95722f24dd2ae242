/* Statistics, the log, the session callback and the error detail. */
#include "support.h"

/* The number of times that were at least 2^(first - 1) microseconds. */
static uint64_t timings_from(zkl_client *client, zkl_timing timing, size_t first)
{
    uint64_t buckets[ZKL_BUCKETS];
    uint64_t sum = 0;

    OK(zkl_client_timings(client, timing, buckets));
    for (size_t i = first; i < ZKL_BUCKETS; i++)
        sum += buckets[i];
    return sum;
}

static const char *counts(zkl_client *client)
{
    return text(
        "acquires %" PRIu64 ", timeouts %" PRIu64 ", losses %" PRIu64 ", waiters %" PRIu64
        ", holds %" PRIu64,
        zkl_client_count(client, ZKL_COUNT_ACQUIRES), zkl_client_count(client, ZKL_COUNT_TIMEOUTS),
        zkl_client_count(client, ZKL_COUNT_LOSSES), zkl_client_count(client, ZKL_COUNT_WAITERS),
        zkl_client_count(client, ZKL_COUNT_HOLDS));
}

TEST(the_counters_follow_the_callers_acquires, .kinds = EXCLUSIVE_KINDS)
{
    zkl_client *client = new_client();
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(kind, client);

    EXPECT(try_from(kind, client), ZKL_EBUSY);
    dismiss(waiter(kind, client));
    ck_assert_str_eq(counts(client), "acquires 1, timeouts 1, losses 0, waiters 1, holds 1");
    sleep_ms(300); /* over 2^18 microseconds */
    hand_over(first, second);
    ck_assert_uint_eq(timings_from(client, ZKL_TIME_WAITING, 0), 2);
    ck_assert_uint_ge(timings_from(client, ZKL_TIME_WAITING, 19), 1);
    ck_assert_uint_eq(timings_from(client, ZKL_TIME_HOLDING, 19), 1);
    ck_assert_uint_eq(timings_from(client, ZKL_TIME_HOLDING, 27), 0);
    delete_nodes(0, INT64_MAX);
    await_event(second, "LOST");
    ck_assert_str_eq(counts(client), "acquires 2, timeouts 1, losses 1, waiters 0, holds 0");
    EXPECT(finish(second), ZKL_ELOST);
    ck_assert_str_eq(counts(client), "acquires 2, timeouts 1, losses 1, waiters 0, holds 0");
}

TEST(requests_and_reconnects_are_counted)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    zkl_lock *lock = new_lock(kind, client);

    for (int i = 0; i < 5; i++)
        OK(cycle(lock, kind->mode, 0));

    size_t work = proxy_count(proxy, REQUESTS(OP_WORK));

    ck_assert_uint_ge(zkl_client_count(client, ZKL_COUNT_REQUESTS), work);
    AWAIT(zkl_client_count(client, ZKL_COUNT_REQUESTS) <= proxy_count(proxy, REQUESTS(OP_ANY)));
    ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_RECONNECTS), 0);
    proxy_cut(proxy);
    OK(cycle(lock, kind->mode, PATIENCE_MS));
    ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_RECONNECTS), 1);
}

TEST(an_unknown_statistic_is_harmless)
{
    zkl_client *client = new_client();
    uint64_t buckets[ZKL_BUCKETS];

    ck_assert_uint_eq(zkl_client_count(client, (zkl_counter)1000), 0);
    EXPECT(zkl_client_timings(client, (zkl_timing)1000, buckets), ZKL_EINVAL);
}

TEST(the_session_timeout_is_the_servers_choice)
{
    ck_assert_int_eq(zkl_client_session_timeout(connect_client(servers(), NULL)), 30000);
    ck_assert_int_eq(zkl_client_session_timeout(open_client(dead_address(), new_config(777))), 777);
    ck_assert_int_lt(zkl_client_session_timeout(connect_client(servers(), new_config(3600000))),
                     3600000);
}

TEST(the_session_callback_follows_an_outage_and_an_expiry)
{
    struct proxy *proxy = new_proxy();
    zkl_config *config = new_config(LONG_SESSION_MS);
    struct journal *states = record_session(config);
    zkl_client *client = connect_client(proxy_address(proxy), config);
    struct actor *first = holder(kind, client);

    AWAIT_JOURNAL(states, "CONNECTED");
    proxy_refuse(proxy);
    AWAIT_JOURNAL(states, "CONNECTED SUSPECT");
    proxy_heal(proxy);
    AWAIT_JOURNAL(states, "CONNECTED SUSPECT CONNECTED");
    proxy_refuse(proxy);
    proxy_expire_session(proxy);
    proxy_heal(proxy);
    AWAIT_JOURNAL(states, "CONNECTED SUSPECT CONNECTED SUSPECT LOST CONNECTED");
    EXPECT(finish(first), ZKL_ELOST);
}

/* libzookeeper never reports an expiry without reaching a server. */
TEST(the_session_is_reported_lost_with_no_server_in_reach)
{
    struct proxy *proxy = new_proxy();
    zkl_config *config = new_config(SHORT_SESSION_MS);
    struct journal *states = record_session(config);

    connect_client(proxy_address(proxy), config);
    proxy_refuse(proxy);
    AWAIT(journal_ends_with(states, "SUSPECT LOST"));
    proxy_heal(proxy);
    AWAIT(journal_count(states, "LOST CONNECTED") > 0);
}

static void note(zkl_log_level level, const char *message, void *journal)
{
    ck_assert_ptr_null(strchr(message, '\n'));
    journal_add(journal, text("<%d> %s", level, message));
}

/* Returns what a client logs while it connects, is cut off and loses a hold. */
static struct journal *log_of_trouble(struct proxy *proxy, zkl_log_level level)
{
    zkl_config *config = new_config(LONG_SESSION_MS);
    struct journal *log = new_journal();

    zkl_config_on_log(config, level, note, log);

    zkl_client *client = connect_client(proxy_address(proxy), config);
    struct actor *first = holder(kind_of(MUTEX), client);

    proxy_cut(proxy);
    delete_node(newest_node()->path);
    await_event(first, "LOST");
    EXPECT(finish(first), ZKL_ELOST);
    undo(client);
    return log;
}

TEST(the_log_tells_of_trouble_down_to_its_level)
{
    struct proxy *proxy = new_proxy();
    struct journal *warnings = log_of_trouble(proxy, ZKL_LOG_WARNING);
    struct journal *everything = log_of_trouble(proxy, ZKL_LOG_DEBUG);

    EXPECT_TEXT(journal_text(warnings), main_path());
    EXPECT_TEXT(journal_text(warnings), proxy_address(proxy));
    ck_assert_uint_eq(journal_count(warnings, "<2>") + journal_count(warnings, "<3>"), 0);
    ck_assert_uint_gt(journal_count(everything, "<2>"), 0);
}

static void use_the_client(zkl_log_level level, const char *message, void *arg)
{
    zkl_client *client = *(zkl_client * _Atomic *)arg;

    (void)level;
    (void)message;
    if (client)
        ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_TIMEOUTS), 0);
}

TEST(the_log_callback_runs_with_no_library_lock_held)
{
    zkl_client *_Atomic *shared = scratch(sizeof *shared);
    struct proxy *proxy = new_proxy();
    zkl_config *config = new_config(LONG_SESSION_MS);

    zkl_config_on_log(config, ZKL_LOG_DEBUG, use_the_client, (void *)shared);
    *shared = connect_client(proxy_address(proxy), config);
    proxy_cut(proxy);
    OK(finish(holder(kind, *shared)));
}

TEST(each_thread_has_its_own_error_detail)
{
    zkl_client *client = new_client();
    struct actor *first = holder(kind, client);
    zkl_lock *lock;

    EXPECT(zkl_mutex_new(client, "relative", &lock), ZKL_EINVAL);

    struct actor *second = contender(kind, client, 0);

    EXPECT(finish(second), ZKL_EBUSY);
    EXPECT_TEXT(zkl_error_detail(), "relative");
    EXPECT_TEXT(second->detail, main_path());
    OK(finish(first));
}
