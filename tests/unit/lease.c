/* The lease rule, with T = 100 s, so that it runs for 99 s and a report takes 30 s. */
#include "core/lease.h"
#include "suites.h"

static struct lease lease;

static void connect_at_10(void)
{
    lease = (struct lease){0};
    lease_connected(&lease, 10 * SECOND, 100 * SECOND);
}

static void exchange(int sent, int answered, enum reach reach)
{
    struct stamp stamp = lease_stamp(&lease, sent * SECOND);
    lease_answered(&lease, &stamp, reach, answered * SECOND);
}

START_TEST(a_handshake_counts_only_once_the_quorum_has_answered)
{
    exchange(11, 12, REACHED_SERVER);
    exchange(13, 14, REACHED_LEADER);
    ck_assert_int_eq(lease.until, 0);
    exchange(15, 16, REACHED_QUORUM);
    ck_assert_int_eq(lease.until, 109 * SECOND);
}
END_TEST

START_TEST(activity_counts_after_the_report_a_sync_and_a_write)
{
    exchange(20, 25, REACHED_SERVER);
    exchange(55, 56, REACHED_QUORUM); /* the report may not have left yet */
    exchange(57, 58, REACHED_QUORUM); /* behind the report */
    ck_assert_int_eq(lease.until, 109 * SECOND);
    exchange(59, 60, REACHED_QUORUM);
    ck_assert_int_eq(lease.until, 119 * SECOND);
}
END_TEST

START_TEST(a_write_that_overlaps_the_sync_proves_nothing_new)
{
    exchange(20, 21, REACHED_SERVER);
    struct stamp sync = lease_stamp(&lease, 60 * SECOND);
    struct stamp write = lease_stamp(&lease, 60 * SECOND);
    lease_answered(&lease, &sync, REACHED_LEADER, 61 * SECOND);
    lease_answered(&lease, &write, REACHED_QUORUM, 62 * SECOND);
    ck_assert_int_eq(lease.until, 109 * SECOND);
}
END_TEST

START_TEST(a_new_connection_keeps_the_lease_unless_its_timeout_is_shorter)
{
    exchange(11, 12, REACHED_QUORUM);
    lease_connected(&lease, 20 * SECOND, 100 * SECOND);
    ck_assert_int_eq(lease.until, 109 * SECOND);
    lease_connected(&lease, 30 * SECOND, 10 * SECOND);
    ck_assert_int_eq(lease.until, 39900 * MILLISECOND);
}
END_TEST

START_TEST(a_busy_session_keeps_over_half_of_its_timeout)
{
    for (int second = 11; second < 1000; second++) {
        exchange(second, second, REACHED_QUORUM);
        ck_assert_int_gt(lease.until, (second + 60) * SECOND);
        ck_assert_int_le(lease.until, later(109, second + 69) * SECOND);
    }
}
END_TEST

TCase *lease_tests(void)
{
    TCase *tests = tcase_create("lease");
    tcase_add_checked_fixture(tests, connect_at_10, NULL);
    tcase_add_test(tests, a_handshake_counts_only_once_the_quorum_has_answered);
    tcase_add_test(tests, activity_counts_after_the_report_a_sync_and_a_write);
    tcase_add_test(tests, a_write_that_overlaps_the_sync_proves_nothing_new);
    tcase_add_test(tests, a_new_connection_keeps_the_lease_unless_its_timeout_is_shorter);
    tcase_add_test(tests, a_busy_session_keeps_over_half_of_its_timeout);
    return tests;
}
