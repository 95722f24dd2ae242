/* Digest authentication and ACLs. */
#include "support.h"

static zkl_config *config_for(const char *password, int64_t session_ms)
{
    zkl_config *config = new_config(session_ms);

    OK(zkl_config_set_digest(config, USER, password));
    return config;
}

static zkl_client *member(void)
{
    return connect_client(servers(), config_for(PASSWORD, LONG_SESSION_MS));
}

/* Returns the ACL that every node and every parent up to the root has. */
static const char *common_acl(void)
{
    const char *acl = node_acl(root_path());

    for (const struct node *node = find_nodes(); node; node = node->next)
        for (char *path = text("%s", node->path); *path; *strrchr(path, '/') = '\0')
            ck_assert_str_eq(node_acl(path), acl);
    return acl;
}

TEST(credentials_close_nodes_and_parents_to_others, .kinds = EVERY_KIND)
{
    zkl_client *strangers[] = {new_client(),
                               connect_client(servers(), config_for("wrong", LONG_SESSION_MS))};
    struct actor *first = holder(rival(kind), member());
    struct actor *second = waiter(kind, member());

    EXPECT_TEXT(common_acl(), "digest:" USER ":");
    ck_assert_ptr_null(strstr(common_acl(), ","));
    for (size_t i = 0; i < COUNT(strangers); i++) {
        EXPECT(cycle(new_lock(kind, strangers[i]), kind->mode, ZKL_FOREVER), ZKL_EAUTH);
        EXPECT_TEXT(zkl_error_detail(), root_path());
    }
    hand_over(first, second);
    OK(finish(second));
}

/* Scenario: a custom ACL with missing parents. */
TEST(the_callers_acl_goes_on_nodes_and_parents, .kinds = EVERY_KIND)
{
    zkl_config *config = config_for(PASSWORD, LONG_SESSION_MS);

    OK(zkl_config_add_acl(config, "auth::cdrwa"));
    OK(zkl_config_add_acl(config, "world:anyone:r"));

    struct actor *first = holder(kind, connect_client(servers(), config));

    AWAIT(count_nodes() == kind->nodes);
    EXPECT_TEXT(common_acl(), "digest:" USER ":");
    EXPECT_TEXT(common_acl(), ":cdrwa,world:anyone:r");
    EXPECT(try_from(kind, new_client()), ZKL_EAUTH);
    OK(finish(first));
}

TEST(a_parent_that_exists_keeps_its_acl)
{
    make_path(main_path());

    struct actor *first = holder(kind, member());

    ck_assert_str_eq(node_acl(main_path()), "world:anyone:cdrwa");
    EXPECT_TEXT(node_acl(newest_node()->path), "digest:");
    OK(finish(first));
}

/* The waiter may not read its predecessor. It must not be granted, and must not wait for ever. */
TEST(a_waiter_behind_a_closed_node_is_granted_in_turn_or_refused)
{
    make_path(main_path());

    struct actor *first = holder(kind, member());
    struct actor *second = contender(kind, new_client(), ZKL_FOREVER);

    if (keeps_waiting(second)) {
        OK(finish(first));
        ck_assert(await_result(second) == ZKL_OK || second->result == ZKL_EAUTH);
        finish(second);
    } else {
        EXPECT(finish(second), ZKL_EAUTH);
        OK(finish(first));
    }
}

/* A service often may write only below a path that an administrator has made for it. */
TEST(no_right_is_needed_above_the_lock, .kinds = EVERY_KIND & ~(LOCK_SET | KAZOO_SEMAPHORE))
{
    make_path(main_path());
    set_permissions(root_path(), "r");
    OK(try_from(kind, new_client()));
    set_permissions(root_path(), "cdrwa");
}

TEST(a_release_that_may_not_delete_says_so)
{
    make_path(main_path());

    zkl_client *client = new_client();
    struct actor *first = holder(kind, client);

    set_permissions(main_path(), "cr");
    ck_assert_int_ne(finish(first), ZKL_OK);
    set_permissions(main_path(), "cdrwa");
    undo(client);
}

/* Without that right no heartbeat can prove the lease, and no node can leave the queue. */
TEST(losing_the_right_to_delete_ends_holds_and_waits)
{
    make_path(main_path());

    zkl_client *clients[] = {connect_client(servers(), new_config(MEDIUM_SESSION_MS)),
                             connect_client(servers(), new_config(MEDIUM_SESSION_MS))};
    struct actor *first = holder(kind, clients[0]);
    struct actor *second = waiter(kind, clients[1]);

    set_permissions(main_path(), "cr");
    EXPECT(finish(second), ZKL_EAUTH);
    await_event(first, "LOST");
    EXPECT(finish(first), ZKL_ELOST);
    set_permissions(main_path(), "cdrwa");
    for (size_t i = 0; i < COUNT(clients); i++)
        undo(clients[i]);
}

TEST(a_heartbeat_that_is_refused_during_the_release_loses_nothing)
{
    make_path(main_path());

    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    struct actor *first = holder(kind, client);

    proxy_arm(proxy, (struct fault){.at = REQUESTS(OP_HEARTBEAT), .action = STALL});
    AWAIT(proxy_struck(proxy));
    set_permissions(main_path(), "cr");
    let_go(first);
    AWAIT(zkl_client_count(client, ZKL_COUNT_HOLDS) == 0);
    proxy_heal(proxy);
    EXPECT(finish(first), ZKL_EAUTH);
    ck_assert_uint_eq(zkl_client_count(client, ZKL_COUNT_LOSSES), 0);
    set_permissions(main_path(), "cdrwa");
    undo(client);
}

TEST(an_acquire_that_may_not_list_says_so)
{
    make_path(text("%s/notes", main_path())); /* the very first child needs no listing */
    set_permissions(main_path(), "cd");
    EXPECT(cycle(new_lock(kind, new_client()), kind->mode, ZKL_FOREVER), ZKL_EAUTH);
    EXPECT_TEXT(zkl_error_detail(), "list");
    set_permissions(main_path(), "cdrwa");
}

TEST(a_release_that_may_not_look_for_its_node_goes_on_until_it_may)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    struct outcome *released = new_outcome();
    zkl_hold *hold;

    make_path(main_path());
    proxy_arm(proxy, (struct fault){.at = REPLIES(OP_CREATE), .action = CUT_AND_REFUSE});
    OK(zkl_acquire_async(new_lock(kind, client), kind->mode, ZKL_FOREVER, on_acquired,
                         new_outcome(), &hold));
    AWAIT(proxy_struck(proxy));
    set_permissions(main_path(), "cd");
    OK(zkl_release_async(hold, on_released, released));
    proxy_forget(proxy);
    proxy_heal(proxy);
    AWAIT(proxy_count(proxy, REPLIES(OP_LIST)) >= 2);
    set_permissions(main_path(), "cdrwa");
    await_outcome(released);
    OK(released->result);
    ck_assert_uint_eq(count_nodes(), 0);
}

TEST(a_cancelling_release_that_may_not_delete_says_so)
{
    make_path(main_path());

    zkl_client *client = new_client();
    const char *ahead = make_contender(text("%s/_c_id-lock-", main_path()), "");
    zkl_hold *hold;

    OK(zkl_acquire_async(new_lock(kind, client), kind->mode, ZKL_FOREVER, on_acquired,
                         new_outcome(), &hold));
    AWAIT(count_nodes() == 2);
    set_permissions(main_path(), "cr");
    EXPECT(zkl_release(hold), ZKL_EAUTH);
    set_permissions(main_path(), "cdrwa");
    delete_node(ahead);
    undo(client);
}

/* The proxy refuses the read, since an ACL would hide the node from the inspector too. */
static zkl_client *client_that_may_not_read(const char *part_of_name)
{
    struct proxy *proxy = new_proxy();

    proxy_arm(proxy, (struct fault){.at = REQUESTS(OP_GET, part_of_name),
                                    .action = FAIL,
                                    .error = WIRE_NO_PERMISSION});
    return client_behind(proxy, LONG_SESSION_MS);
}

/* It could not hear of a forced deletion. */
TEST(a_holder_that_may_not_read_its_node_loses_the_hold)
{
    struct actor *first = holder(kind, client_that_may_not_read("-lock-0000000000"));

    await_event(first, "LOST");
    ck_assert_uint_eq(count_nodes(), 1);
    EXPECT(finish(first), ZKL_ELOST);
}

TEST(a_waiter_that_may_not_read_its_node_is_refused)
{
    struct actor *first = holder(kind, new_client());
    struct actor *second =
        contender(kind, client_that_may_not_read("-lock-0000000001"), ZKL_FOREVER);

    EXPECT(finish(second), ZKL_EAUTH);
    EXPECT_TEXT(second->detail, "its own node");
    OK(finish(first));
}

TEST(an_acl_that_the_server_rejects_is_an_error)
{
    zkl_config *config = new_config(LONG_SESSION_MS);

    OK(zkl_config_add_acl(config, "nonsense:anyone:cdrwa"));
    ck_assert_int_ne(
        cycle(new_lock(kind, connect_client(servers(), config)), kind->mode, ZKL_FOREVER), ZKL_OK);
    EXPECT_TEXT(zkl_error_detail(), "ACL");
    ck_assert(!node_exists(root_path()));
}

static void expect_credentials_first(const struct frame *frame, void *arg)
{
    bool *authenticated = arg;

    if (frame->direction != REQUEST)
        return;
    if (frame->operation & (OP_HANDSHAKE | OP_AUTH))
        *authenticated = frame->operation == OP_AUTH;
    ck_assert(*authenticated || !(frame->operation & (OP_WORK | OP_HEARTBEAT)));
}

/* zoo_add_auth() stores nothing when it comes between two attempts to connect. */
TEST(credentials_go_first_on_every_connection)
{
    struct proxy *proxy = new_proxy();
    bool authenticated = false;

    proxy_refuse(proxy);

    const char *flaky = text("%s,%s", dead_address(), proxy_address(proxy));
    zkl_client *client = open_client(flaky, config_for(PASSWORD, LONG_SESSION_MS));
    struct actor *first = contender(kind, client, ZKL_FOREVER);

    AWAIT(proxy_connections(proxy) > 0);
    proxy_heal(proxy);
    granted(first);
    for (int i = 0; i < 3; i++) {
        proxy_cut(proxy);
        dismiss(waiter(kind, client));
    }
    proxy_refuse(proxy);
    proxy_expire_session(proxy);
    proxy_heal(proxy);
    await_event(first, "LOST");
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(holder(kind, client)));
    proxy_visit(proxy, expect_credentials_first, &authenticated);
}

TEST(failed_authentication_is_a_prompt_error)
{
    struct proxy *proxy = new_proxy();

    proxy_reject_credentials(proxy);

    zkl_client *client = open_client(proxy_address(proxy), config_for(PASSWORD, LONG_SESSION_MS));

    EXPECT(finish(contender(kind, client, ZKL_FOREVER)), ZKL_EAUTH);
    EXPECT(zkl_client_wait(client, PATIENCE_MS), ZKL_EAUTH);
}

TEST(failed_authentication_later_loses_the_hold_in_time)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client =
        connect_client(proxy_address(proxy), config_for(PASSWORD, SHORT_SESSION_MS));
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(kind, member());

    proxy_reject_credentials(proxy);
    proxy_cut(proxy);
    granted(second);
    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(second));
}

static void note(zkl_log_level level, const char *message, void *journal)
{
    (void)level;
    journal_add(journal, message);
}

TEST(the_password_is_in_no_log_or_node)
{
    zkl_config *config = config_for(PASSWORD, LONG_SESSION_MS);
    struct journal *log = new_journal();

    zkl_config_on_log(config, ZKL_LOG_DEBUG, note, log);

    zkl_client *client = connect_client(servers(), config);
    struct actor *first = holder(kind, client);

    ck_assert_ptr_null(strstr(node_data(newest_node()->path), PASSWORD));
    OK(finish(first));
    undo(client);
    ck_assert_str_ne(journal_text(log), "");
    ck_assert_uint_eq(journal_count(log, PASSWORD), 0);
}
