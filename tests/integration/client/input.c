/* Bad paths and settings, and the limits that keep requests within ZooKeeper's. */
#include "support.h"

TEST(a_bad_path_is_refused_with_its_cause, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    const struct {
        const char *path;
        const char *cause;
    } mistakes[] = {
        {"", "empty"},
        {"locks/a", "slash"},
        {"/zookeeper/quota", "reserved"},
        {text("%s/../a", root_path()), ".."},
        {text("%s/./a", root_path()), "'.'"},
        {text("%s/a\nb", root_path()), "U+000A"},
        {text("%s/a\033[2J", root_path()), "U+001B"},
        {text("%s/\xc2\x85", root_path()), "U+0085"},
        {text("%s/\xee\x80\x80", root_path()), "U+E000"},
        {text("%s/\xf0\x9f\x94\x92", root_path()), "U+1F512"},
        {text("%s/caf\xe9", root_path()), "UTF-8"},
    };

    for (size_t i = 0; i < COUNT(mistakes); i++) {
        zkl_lock *lock = scratch(1);

        EXPECT(kind->make(client, mistakes[i].path, &lock), ZKL_EINVAL);
        ck_assert_ptr_null(lock);
        EXPECT_TEXT(zkl_error_detail(), mistakes[i].cause);
        ck_assert_ptr_null(strpbrk(zkl_error_detail(), "\n\033"));
    }
    ck_assert_uint_eq(proxy_count(proxy, FRAMES(OP_WORK)), 0);
}

TEST(the_root_is_no_lock)
{
    zkl_lock *lock;

    EXPECT(zkl_mutex_new(new_client(), "/", &lock), ZKL_EINVAL);
}

TEST(every_spelling_of_a_path_is_the_same_lock, .kinds = EVERY_KIND & ~LOCK_SET)
{
    const char *name = "\xe6\xb3\xa8\xe6\x96\x87 #1 (50%s)";
    const char *spellings[] = {text("%s/%s/", root_path(), name), text("%s//%s", root_path(), name),
                               text(" %s/%s\r\n", root_path(), name)};
    zkl_client *other = new_client();
    zkl_hold *hold =
        take(new_lock_at(kind, new_client(), text("%s/%s", root_path(), name)), kind->mode);

    for (size_t i = 0; i < COUNT(spellings); i++)
        EXPECT(cycle(new_lock_at(rival(kind), other, spellings[i]), ZKL_EXCLUSIVE, 0), ZKL_EBUSY);
    OK(zkl_release(hold));
}

static const char *path_of_length(size_t length)
{
    return text("%s/%s", root_path(), repeat('p', length - strlen(root_path()) - 1));
}

TEST(the_longest_path_and_label_work, .kinds = EVERY_KIND & ~(LOCK_SET | STRIPE | ELECTION))
{
    zkl_client *clients[] = {new_client(), new_client()};
    struct actor *actors[COUNT(clients)];
    zkl_lock *lock;

    EXPECT(kind->make(clients[0], path_of_length(ZKL_MAX_PATH + 1), &lock), ZKL_ELIMIT);
    for (size_t i = 0; i < COUNT(clients); i++) {
        lock = new_lock_at(rival(kind), clients[i], path_of_length(ZKL_MAX_PATH));
        EXPECT(zkl_lock_set_label(lock, repeat('l', ZKL_MAX_DATA + 1)), ZKL_ELIMIT);
        EXPECT(zkl_lock_set_data(lock, repeat('d', ZKL_MAX_DATA + 1), ZKL_MAX_DATA + 1),
               ZKL_ELIMIT);
        OK(zkl_lock_set_label(lock, repeat('l', ZKL_MAX_DATA)));
        actors[i] = (i == 0 ? granted : queued)(start_actor(lock, ZKL_EXCLUSIVE, ZKL_FOREVER));
    }
    sleep_ms(SETTLING_MS);
    hand_over(actors[0], actors[1]);
    OK(finish(actors[1]));
}

TEST(the_chroot_and_the_stripe_count_towards_the_longest_path)
{
    zkl_client *client = open_client(text("%s%s", servers(), path_of_length(1000)), NULL);
    zkl_lock *lock;

    EXPECT(zkl_mutex_new(client, text("/%s", repeat('p', 24)), &lock), ZKL_ELIMIT);
    EXPECT(zkl_stripe_new(client, text("/%s", repeat('p', 20)), 2, "a", 1, &lock), ZKL_ELIMIT);
}

TEST(a_deep_path_is_made, .kinds = MUTEX | SEMAPHORE | KAZOO_SEMAPHORE)
{
    const char *path = root_path();

    for (int depth = 0; depth < 40; depth++)
        path = text("%s/d", path);
    OK(cycle(new_lock_at(kind, new_client(), path), kind->mode, 0));
}

TEST(a_path_below_an_ephemeral_node_gets_an_error, .kinds = EVERY_KIND)
{
    make_path(root_path());

    const char *ephemeral = make_contender(text("%s/service-", root_path()), "");
    zkl_lock *lock = new_lock_at(kind, new_client(), text("%s/lock", ephemeral));

    EXPECT(cycle(lock, kind->mode, ZKL_FOREVER), ZKL_ESERVER);
    EXPECT_TEXT(zkl_error_detail(), ephemeral);
    EXPECT_TEXT(zkl_error_detail(), "-108");
    delete_node(ephemeral);
}

TEST(bad_settings_are_refused_and_change_nothing)
{
    const char *entries[] = {"", "world", "world:anyone", "world:anyone:x", ":anyone:r"};
    zkl_config *config = new_config(LONG_SESSION_MS);

    EXPECT(zkl_config_set_session_timeout(config, 99), ZKL_EINVAL);
    EXPECT(zkl_config_set_session_timeout(config, 3600001), ZKL_EINVAL);
    EXPECT(zkl_config_set_connect_timeout(config, -1), ZKL_EINVAL);
    EXPECT(zkl_config_set_digest(config, NULL, "secret"), ZKL_EINVAL);
    EXPECT(zkl_config_set_digest(config, "us:er", "secret"), ZKL_EINVAL);
    ck_assert_ptr_null(strstr(zkl_error_detail(), "secret"));
    EXPECT(zkl_config_set_sasl(config, "", USER, PASSWORD), ZKL_EINVAL);
    EXPECT(zkl_config_set_tls(config, NULL, NULL, NULL, NULL), ZKL_EINVAL);
    EXPECT(zkl_config_set_tls(config, "ca.pem", "client.pem", NULL, NULL), ZKL_EINVAL);
    for (size_t i = 0; i < COUNT(entries); i++)
        EXPECT(zkl_config_add_acl(config, entries[i]), ZKL_EINVAL);

    zkl_client *client = connect_client(servers(), config);
    zkl_lock *lock = new_lock(kind, client);

    ck_assert_int_eq(zkl_client_session_timeout(client), LONG_SESSION_MS);
    EXPECT(zkl_lock_set_dialect(lock, "redisson"), ZKL_EINVAL);
    EXPECT_TEXT(zkl_error_detail(), "redisson");
    EXPECT(zkl_lock_set_label(lock, "one\nheld=1"), ZKL_EINVAL);
    EXPECT(zkl_lock_set_label(lock, "caf\xe9"), ZKL_EINVAL);
    EXPECT(zkl_lock_set_data(lock, "__REVOKE__", strlen("__REVOKE__")), ZKL_EINVAL);
    EXPECT(zkl_lock_set_label(new_lock(kind_of(ELECTION), client), "label"), ZKL_EINVAL);
    EXPECT(zkl_lock_set_label(new_lock(kind_of(LOCK_SET), client), "label"), ZKL_EINVAL);
    EXPECT(zkl_lock_set_max_hold(lock, -1, 0), ZKL_EINVAL);
    EXPECT(zkl_lock_set_max_hold(lock, 1000, -1), ZKL_EINVAL);
    EXPECT(zkl_lock_set_dialect(new_lock(kind_of(WRITER), client), "curator-latch"), ZKL_EINVAL);

    zkl_hold *hold = take(lock, kind->mode);

    ck_assert_str_eq(node_acl(newest_node()->path), "world:anyone:cdrwa");
    ck_assert_ptr_null(strstr(node_data(newest_node()->path), "label"));
    OK(zkl_release(hold));
}

TEST(credentials_and_acls_have_limits)
{
    const char *huge = repeat('x', 5000);
    zkl_config *config = new_config(LONG_SESSION_MS);

    EXPECT(zkl_config_set_digest(config, USER, huge), ZKL_ELIMIT);
    EXPECT(zkl_config_set_sasl(config, "DIGEST-MD5", huge, PASSWORD), ZKL_ELIMIT);
    EXPECT(zkl_config_add_acl(config, text("digest:%s:r", huge)), ZKL_ELIMIT);
    for (int i = 0; i < 16; i++)
        OK(zkl_config_add_acl(config, text("sasl:user%d:r", i)));
    EXPECT(zkl_config_add_acl(config, "world:anyone:r"), ZKL_ELIMIT);
    zkl_config_free(config);
}

TEST(tls_needs_no_client_certificate)
{
    zkl_config *config = new_config(LONG_SESSION_MS);

    OK(zkl_config_set_tls(config, "ca.pem", "", "", NULL));
    zkl_config_free(config);
}

TEST(an_unknown_mode_is_refused)
{
    zkl_lock *lock = new_lock(kind, new_client());
    zkl_hold *hold;

    EXPECT(zkl_acquire_async(lock, (zkl_mode)7, 0, on_acquired, NULL, &hold), ZKL_EINVAL);
}

TEST(every_result_has_its_own_description)
{
    for (int code = ZKL_OK; code >= ZKL_ESERVER; code--)
        for (int other = code - 1; other >= ZKL_ESERVER - 1; other--)
            ck_assert_str_ne(zkl_strerror(code), zkl_strerror(other));
    ck_assert_ptr_nonnull(zkl_strerror(1));
    ck_assert_ptr_nonnull(zkl_strerror(INT32_MIN));
}

enum { MOST_HOLDS = 20000, MOST_PENDING = 500 };

static _Atomic size_t grants;

static void count_grant(zkl_hold *hold, int result, void *arg)
{
    (void)hold;
    (void)arg;
    OK(result);
    grants++;
}

/* All of a session's paths go into one transaction when it ends, and all of its watches into one
 * packet when libzookeeper reconnects. Both must stay below 1 MiB. */
TEST(a_client_has_thousands_of_nodes_and_then_refuses, .heavy = true)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, 2L * LONG_SESSION_MS);
    zkl_hold **holds = scratch(MOST_HOLDS * sizeof *holds);
    zkl_lock *lock = NULL;
    size_t count = 0;

    make_path(root_path());

    struct actor *sample = holder(kind_of(READER), client);
    size_t node_bytes = 60 + strlen("/") + strlen(newest_node()->name) + sizeof(int32_t);

    OK(finish(sample));
    for (int result = ZKL_OK; result == ZKL_OK; count += result == ZKL_OK) {
        ck_assert_uint_lt(count, MOST_HOLDS);
        /* Heartbeats queue behind these requests, all of which can outlast a session. */
        AWAIT(count - grants < MOST_PENDING);
        if (count % 20 == 0)
            lock = new_lock_at(kind_of(READER), client, text("%s%05zu", path_of_length(55), count));
        result = zkl_acquire_async(lock, ZKL_SHARED, ZKL_FOREVER, count_grant, NULL, &holds[count]);
        if (result != ZKL_OK)
            EXPECT(result, ZKL_ELIMIT);
    }
    ck_assert_uint_ge(count, 5000);
    AWAIT(grants == count);
    ck_assert_uint_lt(count * node_bytes, 1 << 20);
    proxy_cut(proxy);
    OK(zkl_release(holds[--count]));
    OK(cycle(lock, ZKL_SHARED, PATIENCE_MS));
    for (size_t i = 0; i < count; i++)
        OK(zkl_check(holds[i]));
    undo(client);
    while (count > 0)
        EXPECT(zkl_release(holds[--count]), ZKL_ELOST);
}
