/* What the core sends and tells, request by request: the fast path and its recoveries. */
#include "script.h"
#include "suites.h"

#include <stdio.h>

#define EXPECT(step, output) ck_assert_str_eq(step, output)

static void join_at_7(duration timeout)
{
    EXPECT(acquire(0, timeout), "create /p; create a; list /p");
    EXPECT(answer(STATUS_EXISTS), "");
    EXPECT(created("a.7", 100), "");
}

static void hold_at_7(void)
{
    join_at_7(NEVER);
    EXPECT(listed("a.7"), "granted 0");
}

START_TEST(an_uncontended_cycle_is_one_round_trip_and_one_delete)
{
    hold_at_7();
    EXPECT(release(0), "delete a.7");
    EXPECT(answer(STATUS_OK), "released 0");
    EXPECT(acquire(0, NEVER), "create b; list /p");
}
END_TEST

START_TEST(a_path_that_nobody_else_uses_needs_no_listing)
{
    static const char *const nodes[] = {"b.8", "c.9"};
    hold_at_7();
    for (int i = 0; i < 2; i++) {
        release(i);
        ck_assert(strstr(acquire(i + 1, NEVER), "list /p"));
        answer(STATUS_OK);
        ck_assert(strstr(created(nodes[i], 102 + 2 * i), "granted"));
        listed(nodes[i]);
    }
    EXPECT(release(2), "delete c.9");
    EXPECT(answer(STATUS_OK), "released 2");
    EXPECT(acquire(3, NEVER), "create d");
    EXPECT(created("d.11", 108), "list /p");
}
END_TEST

START_TEST(a_new_key_is_one_round_trip_too)
{
    EXPECT(acquire(0, NEVER), "create /p; create a; list /p");
    EXPECT(answer(STATUS_OK), "");
    EXPECT(created("a.0", 100), "granted 0");
}
END_TEST

START_TEST(calls_keep_their_order_while_the_parent_is_made)
{
    EXPECT(acquire(0, NEVER), "create /p; create a; list /p");
    EXPECT(acquire(1, NEVER), "create b");
    EXPECT(answer(STATUS_NO_NODE), "");
    EXPECT(answer(STATUS_NO_NODE), "");
    EXPECT(acquire(2, NEVER), "");
    EXPECT(answer(STATUS_NO_NODE), "");
    EXPECT(answer(STATUS_NO_NODE), "create /p; create c; create d; create e; list /p");
    EXPECT(answer(STATUS_OK), "");
    EXPECT(created("c.0", 100), "granted 0");
    EXPECT(created("d.1", 101), "queued 1");
}
END_TEST

START_TEST(a_release_hands_over_to_one_local_waiter_at_once)
{
    hold_at_7();
    EXPECT(acquire(1, NEVER), "create b");
    EXPECT(acquire(2, NEVER), "create c");
    EXPECT(created("b.8", 101), "queued 1");
    EXPECT(created("c.9", 102), "queued 2");
    EXPECT(release(0), "delete a.7; granted 1");
}
END_TEST

START_TEST(a_gap_in_the_numbers_stops_a_handover)
{
    hold_at_7();
    EXPECT(acquire(1, NEVER), "create b");
    EXPECT(created("b.9", 102), "list /p; queued 1");
    EXPECT(release(0), "delete a.7");
    EXPECT(listed("b.9 R.8 a.7"), "get R.8 watching; get b.9 watching");
}
END_TEST

START_TEST(the_next_number_is_not_trusted_if_the_parent_could_be_new)
{
    hold_at_7();
    EXPECT(acquire(1, NEVER), "create b");
    EXPECT(created("b.8", 111), "list /p; queued 1");
    EXPECT(listed("R.7 b.8"), "lost 0; delete a.7; get R.7 watching; get b.8 watching");
}
END_TEST

static void wait_behind_three(void)
{
    join_at_7(NEVER);
    EXPECT(listed("R.6 a.7 R.4 R.5 R.8"), "get R.6 watching; queued 0");
    EXPECT(got("host=r\n", 90), "");
}

START_TEST(a_mark_makes_the_deletion_enough)
{
    wait_behind_three();
    EXPECT(event(CHANGE_DATA, "R.6"), "get a.7 watching; get R.6 watching");
    EXPECT(got("host=h\n", 100), "");
    EXPECT(got("host=r\nheld=90\n", 90), "");
    EXPECT(event(CHANGE_DELETED, "R.6"), "granted 0");
    EXPECT(pass(MILLISECOND), "set a.7");
}
END_TEST

START_TEST(without_a_mark_the_deletion_needs_a_listing)
{
    wait_behind_three();
    EXPECT(event(CHANGE_DELETED, "R.6"), "list /p");
    EXPECT(listed("R.5 a.7"), "get R.5 watching; get a.7 watching");
}
END_TEST

START_TEST(a_holder_with_its_callers_data_has_the_successor_list_early)
{
    use_callers_data();
    wait_behind_three();
    EXPECT(event(CHANGE_DATA, "R.6"), "get a.7 watching; get R.6 watching");
    EXPECT(got("host=h\n", 100), "");
    EXPECT(got_rewritten("candidate", 90), "list /p");
    EXPECT(listed("R.6 a.7 R.8"), "");
    EXPECT(event(CHANGE_DELETED, "R.6"), "granted 0");
    EXPECT(pass(MILLISECOND), "set a.7");
}
END_TEST

static void wait_behind_a_writer_that_may_downgrade(void)
{
    join_at_7(NEVER);
    EXPECT(listed("W.6 a.7"), "get W.6 watching; exists S.6 watching; get a.7 watching; queued 0");
    EXPECT(got("host=r\n", 90), "");
    EXPECT(answer(STATUS_NO_NODE), "");
    EXPECT(got("host=h\n", 100), "");
}

START_TEST(a_writer_follows_a_writer_without_asking)
{
    wait_behind_a_writer_that_may_downgrade();
    EXPECT(event(CHANGE_DELETED, "W.6"), "unwatch S.6; granted 0");
}
END_TEST

START_TEST(a_writer_waits_on_after_a_downgrade)
{
    wait_behind_a_writer_that_may_downgrade();
    EXPECT(event(CHANGE_CREATED, "S.6"), "");
    EXPECT(event(CHANGE_DELETED, "W.6"), "get S.6 watching");
    EXPECT(got("host=r\n", 101), "");
    EXPECT(event(CHANGE_DELETED, "S.6"), "granted 0");
}
END_TEST

static void wait_as_two_readers(void)
{
    use_shared_access();
    join_at_7(NEVER);
    EXPECT(acquire(1, NEVER), "create b; list /p");
    EXPECT(listed("W.6 a.7"), "get W.6 watching; get a.7 watching; queued 0");
    EXPECT(created("b.8", 101), "");
    EXPECT(listed("W.6 a.7 b.8"), "queued 1");
}

START_TEST(readers_behind_a_mark_are_admitted_together)
{
    wait_as_two_readers();
    EXPECT(got("held=99\n", 99), "get b.8 watching");
    EXPECT(got("", 100), "");
    EXPECT(got("", 101), "");
    EXPECT(event(CHANGE_DELETED, "W.6"), "granted 0; granted 1");
}
END_TEST

START_TEST(one_listing_vouches_for_any_number_of_readers)
{
    wait_as_two_readers();
    EXPECT(got("", 99), "");
    EXPECT(got("", 100), "");
    EXPECT(acquire(2, NEVER), "create c; list /p");
    EXPECT(created("c.9", 102), "queued 2");
    EXPECT(listed("W.6 a.7 b.8 c.9"), "");
    EXPECT(event(CHANGE_DELETED, "W.6"), "list /p; granted 0");
    EXPECT(listed("a.7 b.8 c.9"), "granted 1; granted 2");
}
END_TEST

/* Round trips take 2 ms from here on, and the three turns that were waited out took 3 ms each. Ends
 * in a second wait, behind three. */
static void wait_in_a_fast_queue(void)
{
    EXPECT(acquire(0, NEVER), "create /p; create a; list /p");
    pass(2 * MILLISECOND);
    answer(STATUS_EXISTS);
    created("a.7", 100);
    EXPECT(listed("R.4 R.5 R.6 a.7"), "get R.6 watching; queued 0");
    pass(7 * MILLISECOND);
    EXPECT(answer(STATUS_NO_NODE), "list /p");
    pass(2 * MILLISECOND);
    EXPECT(listed("a.7"), "granted 0");
    release(0);
    EXPECT(acquire(1, NEVER), "create b; list /p");
    pass(2 * MILLISECOND);
    answer(STATUS_OK);
    created("b.11", 110);
    EXPECT(listed("R.8 R.9 R.10 b.11"), "get R.10 watching; queued 1");
    EXPECT(pass(2 * MILLISECOND), "");
    EXPECT(got("", 109), "");
}

START_TEST(a_fast_queue_is_listed_before_our_turn)
{
    wait_in_a_fast_queue();
    EXPECT(pass(MILLISECOND), "get b.11 watching; list /p");
    pass(2 * MILLISECOND);
    EXPECT(got("", 110), "");
    EXPECT(listed("R.10 b.11"), "");
    EXPECT(pass(10 * MILLISECOND), "");
    EXPECT(event(CHANGE_DELETED, "R.10"), "granted 1");
}
END_TEST

START_TEST(a_fast_queue_that_stops_is_left_alone)
{
    wait_in_a_fast_queue();
    EXPECT(pass(MILLISECOND), "get b.11 watching; list /p");
    pass(2 * MILLISECOND);
    EXPECT(got("", 110), "");
    int listings = 0;
    do {
        pass(2 * MILLISECOND);
        EXPECT(listed("R.8 R.9 R.10 b.11"), "");
        ck_assert_int_lt(++listings, 20);
    } while (strcmp(pass(5 * MILLISECOND), "list /p") == 0);
    EXPECT(pass(SECOND), "");
}
END_TEST

START_TEST(a_try_that_fails_sets_no_watch)
{
    join_at_7(0);
    EXPECT(listed("R.6 a.7"), "failed 0; delete a.7");
}
END_TEST

START_TEST(the_front_of_a_long_queue_is_probed_and_not_listed)
{
    char nodes[1024] = "R.4 R.5 R.6 a.7";
    for (int number = 8; number < 100; number++)
        (void)snprintf(nodes + strlen(nodes), sizeof nodes - strlen(nodes), " R.%d", number);
    join_at_7(NEVER);
    EXPECT(listed(nodes), "get R.6 watching; queued 0");
    EXPECT(answer(STATUS_NO_NODE), "get a.7 watching; exists R.4; exists R.5");
}
END_TEST

START_TEST(a_timeout_leaves_no_node_and_no_watch)
{
    join_at_7(100 * MILLISECOND);
    EXPECT(listed("R.5 R.6 a.7"), "get R.6 watching; queued 0");
    EXPECT(got("", 90), "");
    EXPECT(pass(100 * MILLISECOND), "failed 0; delete a.7; unwatch R.6");
}
END_TEST

START_TEST(a_lost_create_is_found_behind_a_barrier)
{
    EXPECT(acquire(0, NEVER), "create /p; create a; list /p");
    EXPECT(disconnect(), "");
    EXPECT(reconnect(), "sync /; prove /p/barrier; list /p");
    EXPECT(answer(STATUS_OK), "");
    EXPECT(answer(STATUS_NO_NODE), "");
    EXPECT(listed("a.7"), "get a.7 watching; prove a.7");
    EXPECT(got("host=h\n", 100), "");
    EXPECT(answer(STATUS_BAD_VERSION), "granted 0");
}
END_TEST

START_TEST(a_silent_server_is_left_and_the_loss_comes_by_the_clock)
{
    hold_at_7();
    EXPECT(pass(2 * SECOND), "get a.7 watching; prove a.7");
    EXPECT(pass(4 * SECOND), "silence; suspect 0");
    EXPECT(pass(25 * SECOND), "");
    EXPECT(pass(700 * MILLISECOND), "lost 0");
    EXPECT(reconnect(), "sync /; prove a.7; list /p");
    EXPECT(answer(STATUS_OK), "");
    EXPECT(answer(STATUS_BAD_VERSION), "");
    EXPECT(listed("a.7"), "get a.7 watching");
}
END_TEST

START_TEST(slow_writes_do_not_cause_one_reconnection_after_another)
{
    EXPECT(acquire(0, NEVER), "create /p; create a; list /p");
    EXPECT(pass(4 * SECOND), "sync /; silence");
    EXPECT(reconnect(), "sync /; prove /p/barrier; list /p");
    EXPECT(answer(STATUS_OK), "");
    EXPECT(pass(7 * SECOND), "sync /");
    EXPECT(pass(SECOND), "silence");
}
END_TEST

START_TEST(a_refused_heartbeat_does_not_disturb_a_release)
{
    hold_at_7();
    EXPECT(pass(2 * SECOND), "get a.7 watching; prove a.7");
    EXPECT(got("host=h\n", 100), "");
    ck_assert(strstr(release(0), "delete a.7"));
    EXPECT(answer(STATUS_NO_PERMISSION), "");
    EXPECT(answer(STATUS_OK), "released 0");
}
END_TEST

START_TEST(a_spent_parent_that_is_gone_already_is_not_deleted)
{
    EXPECT(acquire(0, NEVER), "create /p; create a; list /p");
    EXPECT(answer(STATUS_EXISTS), "");
    EXPECT(created("a.2147483647", 100), "delete a.2147483647; get /p");
    EXPECT(listed("a.2147483647"), "delete a.2147483647");
    EXPECT(answer(STATUS_OK), "");
    EXPECT(answer(STATUS_NO_NODE), "create /p; create b; list /p");
}
END_TEST

TCase *protocol_tests(void)
{
    TCase *tests = tcase_create("protocol");
    tcase_add_checked_fixture(tests, script_start, script_stop);
    tcase_add_test(tests, an_uncontended_cycle_is_one_round_trip_and_one_delete);
    tcase_add_test(tests, a_path_that_nobody_else_uses_needs_no_listing);
    tcase_add_test(tests, a_new_key_is_one_round_trip_too);
    tcase_add_test(tests, calls_keep_their_order_while_the_parent_is_made);
    tcase_add_test(tests, a_release_hands_over_to_one_local_waiter_at_once);
    tcase_add_test(tests, a_gap_in_the_numbers_stops_a_handover);
    tcase_add_test(tests, the_next_number_is_not_trusted_if_the_parent_could_be_new);
    tcase_add_test(tests, a_mark_makes_the_deletion_enough);
    tcase_add_test(tests, without_a_mark_the_deletion_needs_a_listing);
    tcase_add_test(tests, a_holder_with_its_callers_data_has_the_successor_list_early);
    tcase_add_test(tests, a_writer_follows_a_writer_without_asking);
    tcase_add_test(tests, a_writer_waits_on_after_a_downgrade);
    tcase_add_test(tests, readers_behind_a_mark_are_admitted_together);
    tcase_add_test(tests, one_listing_vouches_for_any_number_of_readers);
    tcase_add_test(tests, a_fast_queue_is_listed_before_our_turn);
    tcase_add_test(tests, a_fast_queue_that_stops_is_left_alone);
    tcase_add_test(tests, a_try_that_fails_sets_no_watch);
    tcase_add_test(tests, the_front_of_a_long_queue_is_probed_and_not_listed);
    tcase_add_test(tests, a_timeout_leaves_no_node_and_no_watch);
    tcase_add_test(tests, a_lost_create_is_found_behind_a_barrier);
    tcase_add_test(tests, a_silent_server_is_left_and_the_loss_comes_by_the_clock);
    tcase_add_test(tests, slow_writes_do_not_cause_one_reconnection_after_another);
    tcase_add_test(tests, a_refused_heartbeat_does_not_disturb_a_release);
    tcase_add_test(tests, a_spent_parent_that_is_gone_already_is_not_deleted);
    return tests;
}
