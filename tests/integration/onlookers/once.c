/* zkl_once_per_period(), zkl_once_per_key() and zkl_run_finish(). */
#include "support.h"

#include <stdatomic.h>
#include <time.h>

#define SECOND INT64_C(1000)
#define HOUR (3600 * SECOND)
#define DAY (24 * HOUR)

/* A midnight in UTC, long past. */
#define MIDNIGHT (18000 * DAY)

static zkl_hold *new_hold(zkl_client *client)
{
    return take(new_lock(kind_of(MUTEX), client), ZKL_EXCLUSIVE);
}

static int fire_daily(zkl_hold *hold, int64_t fired_ms, int64_t offset_ms)
{
    zkl_run *run;
    int result = zkl_once_per_period(hold, fired_ms, DAY, offset_ms, 0, &run);

    return result == ZKL_OK ? zkl_run_finish(run, true) : result;
}

static int run_key(zkl_hold *hold, const char *key, unsigned retries, bool succeeds)
{
    zkl_run *run;
    int result = zkl_once_per_key(hold, key, retries, &run);

    return result == ZKL_OK ? zkl_run_finish(run, succeeds) : result;
}

static const char *record_path(const char *name)
{
    return text("%s/once/%s", main_path(), name);
}

TEST(periods_are_rounded_and_only_move_forward)
{
    zkl_hold *hold = new_hold(new_client());

    OK(fire_daily(hold, MIDNIGHT - 11 * HOUR, 0));
    EXPECT(fire_daily(hold, MIDNIGHT + SECOND, 0), ZKL_EDONE);
    EXPECT(fire_daily(hold, MIDNIGHT + 11 * HOUR, 0), ZKL_EDONE);
    OK(fire_daily(hold, MIDNIGHT + 2 * DAY - SECOND, 0));
    EXPECT(fire_daily(hold, MIDNIGHT + DAY, 0), ZKL_EDONE);
    OK(zkl_release(hold));
}

/* Noon in a zone whose clocks change, on hosts that fire in any order. */
TEST(a_schedule_on_a_boundary_never_runs_twice_and_with_an_offset_never_misses)
{
    zkl_hold *hold = new_hold(new_client());
    uint64_t seed = 1;

    for (int64_t day = 0; day < 16; day++) {
        bool centred = day >= 8;
        int64_t noon = MIDNIGHT + day * DAY + (day / 2 % 2 == 0 ? 12 : 11) * HOUR;
        int runs = 0;
        for (int host = 0; host < 4; host++) {
            int64_t fired_ms = noon + (host % 2 == 0 ? 1 : -1) * (int64_t)draw(&seed, 5000);
            runs += fire_daily(hold, fired_ms, centred ? -12 * HOUR : 0) == ZKL_OK;
        }
        ck_assert_msg(runs == 1 || (runs == 0 && !centred), "%d runs on day %d", runs, (int)day);
    }
    OK(zkl_release(hold));
}

TEST(a_time_in_the_future_is_refused_and_blocks_nothing)
{
    zkl_hold *hold = new_hold(new_client());
    int64_t now = time(NULL) * SECOND;

    EXPECT(fire_daily(hold, now + 2 * HOUR, 0), ZKL_ECLOCK);
    OK(fire_daily(hold, now, 0));

    set_data(record_path("period"), text("zklock-once=1\nstate=succeeded\nattempt=1\ntoken=1\n"
                                         "claim=1\nfired=%" PRId64 "\nclaimed=1\nsucceeded=0\n",
                                         now + 400 * DAY));
    EXPECT(fire_daily(hold, now, 0), ZKL_ECLOCK);
    EXPECT_TEXT(zkl_error_detail(), "future");
    OK(zkl_release(hold));
}

TEST(a_key_is_escaped_and_never_looks_like_a_contender)
{
    zkl_hold *hold = new_hold(new_client());

    OK(run_key(hold, "../ %\xf0\x9f\x8e\x89-0000000001", 0, true));
    EXPECT_TEXT(node_data(record_path("..%2F%20%25%F0%9F%8E%89-0000000001.key")),
                "zklock-once=1\nstate=succeeded\nattempt=1\n");
    EXPECT(run_key(hold, repeat('/', ZKL_MAX_PATH / 3), 0, true), ZKL_ELIMIT);
    EXPECT(run_key(hold, "", 0, true), ZKL_EINVAL);
    OK(zkl_release(hold));
}

TEST(a_failed_run_is_claimed_again_only_as_often_as_allowed)
{
    zkl_hold *hold = new_hold(new_client());

    OK(run_key(hold, "job", 0, false));
    EXPECT(run_key(hold, "job", 0, true), ZKL_EDONE);
    OK(run_key(hold, "job", 1, false));
    EXPECT(run_key(hold, "job", 1, true), ZKL_EDONE);
    OK(run_key(hold, "job", 2, true));
    EXPECT(run_key(hold, "job", 9, true), ZKL_EDONE);
    OK(zkl_release(hold));
}

TEST(a_run_that_was_taken_over_cannot_record_its_outcome)
{
    zkl_client *client = new_client();
    zkl_hold *hold = new_hold(client);
    zkl_run *stale;

    OK(zkl_once_per_key(hold, "job", 1, &stale));
    EXPECT(run_key(hold, "job", 1, true), ZKL_EDONE);
    OK(zkl_release(hold));

    hold = new_hold(client);
    OK(run_key(hold, "job", 1, true));
    EXPECT(zkl_run_finish(stale, false), ZKL_ELOST);
    EXPECT_TEXT(node_data(record_path("job.key")), "state=succeeded\nattempt=2\n");
    OK(zkl_release(hold));
}

TEST(the_latest_success_outlives_a_later_failure)
{
    zkl_client *client = new_client();
    zkl_hold *hold = new_hold(client);
    zkl_listing *before;
    zkl_listing *after;
    zkl_run *run;

    OK(fire_daily(hold, MIDNIGHT, 0));
    OK(zkl_list(client, main_path(), 0, &before));
    OK(zkl_once_per_period(hold, MIDNIGHT + DAY, DAY, 0, 0, &run));
    OK(zkl_run_finish(run, false));
    OK(zkl_list(client, main_path(), 0, &after));

    ck_assert_int_eq(zkl_listing_entry(after, 1)->role, ZKL_ROLE_RECORD);
    ck_assert_int_gt(zkl_listing_entry(after, 1)->since_ms, 0);
    ck_assert_int_eq(zkl_listing_entry(after, 1)->since_ms, zkl_listing_entry(before, 1)->since_ms);
    zkl_listing_free(before);
    zkl_listing_free(after);
    OK(zkl_release(hold));
}

/* Each of the four writes in turn: a create, an outcome, a second claim and its outcome. */
TEST(a_write_that_is_lost_or_late_counts_once)
{
    static const struct fault faults[] = {{.at.direction = REQUEST, .action = CUT},
                                          {.at.direction = REPLY, .action = CUT},
                                          {.at.direction = REQUEST, .action = COMMIT_LATE}};
    struct proxy *proxy = new_proxy();
    zkl_hold *hold = new_hold(client_behind(proxy, LONG_SESSION_MS));

    for (unsigned i = 0; i < 4 * COUNT(faults); i++) {
        const char *key = text("job%u", i);
        struct fault fault = faults[i / 4];
        fault.at.operations = OP_MAKE_PARENT | OP_SET;
        fault.at.path = ".key";
        fault.skip = i % 4;
        proxy_arm(proxy, fault);
        OK(run_key(hold, key, 1, false));
        OK(run_key(hold, key, 1, true));
        ck_assert(proxy_struck(proxy));
        EXPECT_TEXT(node_data(record_path(text("%s.key", key))), "state=succeeded\nattempt=2\n");
    }
    OK(zkl_release(hold));
}

TEST(a_record_of_another_version_is_left_alone)
{
    zkl_hold *hold = new_hold(new_client());

    make_path(record_path("job.key"));
    set_data(record_path("job.key"), "zklock-once=2\n");
    EXPECT(run_key(hold, "job", 9, true), ZKL_ESERVER);
    ck_assert_str_eq(node_data(record_path("job.key")), "zklock-once=2\n");
    OK(zkl_release(hold));
}

static void expect_refusal(zkl_hold *hold, const char *path, const char *rights, const char *verb)
{
    make_path(path);
    set_permissions(path, rights);
    EXPECT(run_key(hold, "job", 0, true), ZKL_EAUTH);
    EXPECT_TEXT(zkl_error_detail(), verb);
    set_permissions(path, "cdrwa");
}

TEST(a_claim_that_lacks_a_right_says_which)
{
    zkl_hold *hold = new_hold(new_client());
    const char *directory = text("%s/once", main_path());

    expect_refusal(hold, main_path(), "dr", "create");
    expect_refusal(hold, directory, "cr", "write");
    expect_refusal(hold, directory, "rw", "job.key");
    expect_refusal(hold, record_path("job.key"), "w", "read");
    OK(zkl_release(hold));
}

TEST(an_impossible_period_or_time_is_refused)
{
    zkl_hold *hold = new_hold(new_client());
    zkl_run *run;

    EXPECT(zkl_once_per_period(hold, MIDNIGHT, 0, 0, 0, &run), ZKL_EINVAL);
    EXPECT(zkl_once_per_period(hold, MIDNIGHT, INT64_MAX, 0, 0, &run), ZKL_EINVAL);
    EXPECT(fire_daily(hold, -1, 0), ZKL_EINVAL);
    EXPECT(fire_daily(hold, INT64_MAX, 0), ZKL_EINVAL);
    OK(zkl_release(hold));
}

TEST(a_claim_needs_an_exclusive_hold_on_one_lock, .kinds = READER | SEMAPHORE | LOCK_SET)
{
    zkl_hold *hold = take(new_lock(kind, new_client()), kind->mode);

    EXPECT(run_key(hold, "job", 0, true), ZKL_EMISUSE);
    OK(zkl_release(hold));
}

TEST(a_lost_hold_claims_nothing_and_a_run_outlives_its_client)
{
    zkl_client *client = new_client();
    zkl_hold *hold = new_hold(client);
    zkl_run *run;

    OK(zkl_once_per_key(hold, "first", 0, &run));
    delete_node(newest_node()->path);
    AWAIT(zkl_check(hold) == ZKL_ELOST);
    EXPECT(run_key(hold, "second", 0, true), ZKL_ELOST);
    ck_assert(!node_exists(record_path("second.key")));
    EXPECT(zkl_release(hold), ZKL_ELOST);
    undo(client);
    EXPECT(zkl_run_finish(run, true), ZKL_ECLOSED);
}

static void finish_too_early(zkl_hold *hold, zkl_event event, void *arg)
{
    zkl_run *_Atomic *run = arg;

    (void)hold;
    if (event != ZKL_EVENT_REVOKE)
        return;
    EXPECT(zkl_run_finish(*run, false), ZKL_EMISUSE);
    *run = NULL;
}

TEST(a_run_outlives_a_callbacks_attempt_to_finish_it)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    zkl_run *_Atomic shared;
    zkl_run *run;

    zkl_lock_on_event(lock, finish_too_early, (void *)&shared);
    zkl_hold *hold = take(lock, ZKL_EXCLUSIVE);
    OK(zkl_once_per_key(hold, "job", 0, &run));
    shared = run;
    OK(zkl_revoke(client, main_path(), zkl_token(hold)));
    AWAIT(atomic_load(&shared) == NULL);
    OK(zkl_run_finish(run, true));
    EXPECT_TEXT(node_data(record_path("job.key")), "state=succeeded");
    OK(zkl_release(hold));
}
