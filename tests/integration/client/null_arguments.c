/* NULL in place of a handle, a callback or the place for a result. */
#include "support.h"

static void ignore_leader(const char *id, int64_t token, void *arg)
{
    (void)id;
    (void)token;
    (void)arg;
}

TEST(a_missing_argument_gets_an_error)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);
    zkl_lock *no_lock;
    zkl_hold *no_hold;
    zkl_observer *no_observer;

    EXPECT(zkl_mutex_new(client, NULL, &no_lock), ZKL_EINVAL);
    EXPECT(zkl_election_new(client, main_path(), NULL, &no_lock), ZKL_EINVAL);
    EXPECT(zkl_stripe_new(client, main_path(), 2, NULL, 1, &no_lock), ZKL_EINVAL);
    EXPECT(zkl_acquire_async(lock, ZKL_EXCLUSIVE, 0, NULL, NULL, &no_hold), ZKL_EINVAL);
    EXPECT(zkl_observer_new(client, main_path(), NULL, NULL, &no_observer), ZKL_EINVAL);
}

TEST(a_missing_place_for_the_result_gets_an_error)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind, client);

    EXPECT(zkl_config_new(NULL), ZKL_EINVAL);
    EXPECT(zkl_client_open(servers(), NULL, NULL), ZKL_EINVAL);
    EXPECT(zkl_mutex_new(client, main_path(), NULL), ZKL_EINVAL);
    EXPECT(zkl_lockset_new(&lock, 1, NULL), ZKL_EINVAL);
    EXPECT(zkl_acquire(lock, 0, NULL), ZKL_EINVAL);
    EXPECT(zkl_list(client, main_path(), 0, NULL), ZKL_EINVAL);
    EXPECT(zkl_leader(client, main_path(), NULL, NULL), ZKL_EINVAL);
    ck_assert(!node_exists(root_path()));
}

/* A failed call leaves NULL in its result, and careless code passes that on. */
TEST(a_missing_configuration_is_harmless)
{
    EXPECT(zkl_config_set_session_timeout(NULL, 1000), ZKL_EINVAL);
    EXPECT(zkl_config_set_connect_timeout(NULL, 1000), ZKL_EINVAL);
    EXPECT(zkl_config_set_digest(NULL, USER, PASSWORD), ZKL_EINVAL);
    EXPECT(zkl_config_add_acl(NULL, "world:anyone:r"), ZKL_EINVAL);
    zkl_config_use_dispatch(NULL);
    zkl_config_on_session(NULL, NULL, NULL);
    zkl_config_on_log(NULL, ZKL_LOG_DEBUG, NULL, NULL);
    zkl_config_free(NULL);
}

TEST(a_missing_client_is_harmless)
{
    uint64_t buckets[ZKL_BUCKETS];
    zkl_lock *no_lock;
    zkl_observer *no_observer;

    EXPECT(zkl_mutex_new(NULL, main_path(), &no_lock), ZKL_EINVAL);
    EXPECT(zkl_observer_new(NULL, main_path(), ignore_leader, NULL, &no_observer), ZKL_EINVAL);
    EXPECT(zkl_revoke(NULL, main_path(), ZKL_EVERY_HOLDER), ZKL_EINVAL);
    EXPECT(zkl_client_timings(NULL, ZKL_TIME_WAITING, buckets), ZKL_EINVAL);
    ck_assert_int_eq(zkl_client_session_timeout(NULL), ZKL_EINVAL);
    ck_assert_uint_eq(zkl_client_count(NULL, ZKL_COUNT_HOLDS), 0);
    zkl_observer_free(no_observer);
    zkl_client_close(NULL);
}

TEST(a_missing_lock_is_harmless)
{
    zkl_hold *no_hold;

    EXPECT(zkl_acquire(NULL, 0, &no_hold), ZKL_EINVAL);
    EXPECT(zkl_lock_set_label(NULL, "label"), ZKL_EINVAL);
    EXPECT(zkl_lock_set_weight(NULL, 1), ZKL_EINVAL);
    ck_assert(!zkl_lock_held(NULL));
    zkl_lock_on_event(NULL, NULL, NULL);
    zkl_lock_cancel(NULL);
    zkl_lock_free(NULL);
}

TEST(a_missing_hold_is_harmless)
{
    zkl_run *no_run;

    EXPECT(zkl_check(NULL), ZKL_EINVAL);
    EXPECT(zkl_downgrade(NULL), ZKL_EINVAL);
    EXPECT(zkl_release(NULL), ZKL_EINVAL);
    EXPECT(zkl_once_per_period(NULL, 0, 1000, 0, 0, &no_run), ZKL_EINVAL);
    EXPECT(zkl_run_finish(no_run, true), ZKL_EINVAL);
    ck_assert_int_eq(zkl_token_of(NULL, NULL), 0);
    zkl_hold_unref(NULL);
}
