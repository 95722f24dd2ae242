/* What operators and other programs do to a lock's nodes, and the maximum hold time. */
#include "support.h"

/* Scenario: an operator deletes the holder's node. */
TEST(a_holder_is_told_of_a_forced_deletion, .kinds = EVERY_KIND)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    struct journal *events = record_events(lock);
    const int64_t delays[] = {0, SETTLING_MS};

    for (size_t i = 0; i < COUNT(delays); i++) {
        zkl_hold *hold = take(lock, kind->mode);

        sleep_ms(delays[i]);
        AWAIT(count_nodes() == kind->nodes);
        delete_node(newest_node()->path);
        AWAIT(journal_ends_with(events, "LOST"));
        EXPECT(zkl_check(hold), ZKL_ELOST);
        ck_assert_int_eq(zkl_time_left(hold), 0);
        ck_assert(!zkl_lock_held(lock));
        EXPECT(zkl_release(hold), ZKL_ELOST);
    }
    AWAIT_JOURNAL(events, "LOST RELEASED LOST RELEASED");
    ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_LOSSES), 2);
}

/* Heartbeats would find out too, but seconds later, and for only one hold at a time. */
TEST(a_watch_tells_of_the_deletion_even_after_a_change_of_data, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind, client_behind(proxy, LONG_SESSION_MS));

    AWAIT(count_nodes() == kind->nodes);

    const char *node = newest_node()->path;
    struct pattern watched = REPLIES(OP_GET | OP_EXISTS, node, .watch = true);

    AWAIT(proxy_count(proxy, watched) > 0);
    proxy_forget(proxy);
    set_data(node, "graffiti");
    AWAIT(proxy_count(proxy, watched) > 0);
    OK(zkl_check(first->hold));
    proxy_stall(proxy, REQUEST);
    delete_node(node);
    await_event(first, "LOST");
    ck_assert_uint_eq(proxy_count(proxy, REPLIES(OP_EVENT, node)), 2);
    proxy_heal(proxy);
    EXPECT(finish(first), ZKL_ELOST);
}

TEST(a_release_reports_a_deletion_that_it_finds, .kinds = EVERY_KIND)
{
    struct actor *first = holder(kind, new_client());

    delete_nodes(0, INT64_MAX);
    EXPECT(finish(first), ZKL_ELOST);
}

/* Scenario: a waiter's node is deleted. */
TEST(a_waiter_whose_node_is_deleted_queues_again, .kinds = EVERY_KIND)
{
    zkl_client *clients[] = {new_client(), new_client()};

    for (size_t i = 0; i < COUNT(clients); i++) {
        struct actor *first = holder(rival(kind), clients[0]);

        AWAIT(count_nodes() == kind->nodes);

        int64_t held = newest_node()->created;
        struct actor *second = waiter(kind, clients[i]);
        int64_t deleted = newest_node()->created;

        delete_nodes(held + 1, deleted);
        AWAIT(newest_node()->created > deleted);
        ck_assert(keeps_waiting(second));
        hand_over(first, second);
        ck_assert_int_gt(second->token, deleted);
        OK(finish(second));
    }
}

/* The waiter hears of the release before it has looked at its own node. */
TEST(a_deleted_waiter_is_not_granted_beside_a_newcomer, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = new_client();
    zkl_client *slow = client_behind(proxy, LONG_SESSION_MS);
    const int64_t delays[] = {0, SETTLING_MS};

    for (size_t i = 0; i < COUNT(delays); i++) {
        struct actor *first = holder(rival(kind), client);

        AWAIT(count_nodes() == kind->nodes);

        int64_t held = newest_node()->created;
        struct actor *second = waiter(kind, slow);

        sleep_ms(delays[i]);
        proxy_stall(proxy, REQUEST);
        delete_nodes(held + 1, INT64_MAX);
        OK(finish(first));

        struct actor *newcomer = holder(rival(kind), client);

        proxy_heal(proxy);
        ck_assert(keeps_waiting(second));
        hand_over(newcomer, second);
        OK(finish(second));
    }
}

TEST(a_copy_of_a_holders_data_does_not_make_a_waiter_a_holder, .kinds = MUTEX | WRITER | READER)
{
    zkl_hold *first = take_marked(new_lock(rival(kind), new_client()));
    const char *held = newest_node()->path;
    struct actor *second = waiter(rival(kind), new_client());
    const char *middle = newest_node()->path;
    struct actor *third = waiter(kind, new_client());

    sleep_ms(SETTLING_MS);
    set_data(middle, node_data(held));
    sleep_ms(SETTLING_MS);
    dismiss(second);
    ck_assert(keeps_waiting(third));
    OK(zkl_release(first));
    OK(finish(third));
}

TEST(a_revocation_of_a_waiter_outlasts_its_grant, .kinds = SINGLE_QUEUE_KINDS)
{
    struct actor *first = holder(rival(kind), new_client());
    struct actor *second = waiter(kind, new_client());
    const char *node = newest_node()->path;

    set_data(node, "__REVOKE__");
    hand_over(first, second);
    AWAIT_JOURNAL(second->events, "QUEUED REVOKE");
    sleep_ms(SETTLING_MS);
    ck_assert_str_eq(node_data(node), "__REVOKE__"); /* no mark has replaced it */
    OK(finish(second));
}

TEST(a_holder_hears_a_revocation_once_and_keeps_the_lock, .kinds = EVERY_KIND)
{
    struct actor *first = holder(kind, new_client());

    AWAIT(count_nodes() == kind->nodes);

    const char *node = newest_node()->path;

    set_data(node, "__REVOKE__");

    struct actor *second = waiter(rival(kind), new_client());

    AWAIT_JOURNAL(first->events, "REVOKE");
    sleep_ms(SETTLING_MS);
    ck_assert_str_eq(node_data(node), "__REVOKE__");
    hand_over(first, second);
    OK(finish(second));
    AWAIT_JOURNAL(first->events, "REVOKE RELEASED");
}

static struct actor *limited(const struct kind *kind, int64_t hold_ms, int64_t grace_ms)
{
    zkl_lock *lock = new_lock(kind, new_client());

    OK(zkl_lock_set_max_hold(lock, hold_ms, grace_ms));
    return start_actor(lock, kind->mode, ZKL_FOREVER);
}

TEST(a_hold_is_lost_at_its_limit_and_its_node_goes_after_the_grace, .kinds = EVERY_KIND)
{
    zkl_client *other = new_client();
    int64_t began = now_ms();
    struct actor *first = granted(limited(kind, 400, 600));

    ck_assert_int_le(zkl_time_left(first->hold), 400);

    struct actor *second = holder(rival(kind), other);

    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    ck_assert_int_ge(now_ms() - began, 1000);
    EXPECT(finish(first), ZKL_ELOST);
    AWAIT_JOURNAL(first->events, "LOST RELEASED");
    OK(finish(second));
}

TEST(the_limit_counts_from_the_grant_and_a_release_ends_the_grace, .kinds = EVERY_KIND)
{
    zkl_client *other = new_client();
    struct actor *first = holder(rival(kind), other);
    struct actor *second = queued(limited(kind, 500, ZKL_FOREVER));

    sleep_ms(700);

    int64_t released = now_ms();

    OK(finish(first));
    await_event(granted(second), "LOST");
    ck_assert_int_ge(now_ms() - released, 500);
    EXPECT(try_from(rival(kind), other), ZKL_EBUSY);
    EXPECT(finish(second), ZKL_ELOST);
    OK(finish(holder(rival(kind), other)));
}
