/* Connect strings as people type them, and chroots. */
#include "support.h"

static void expect_to_work(const char *connect_string)
{
    zkl_client *client = open_client(connect_string, new_config(LONG_SESSION_MS));
    struct actor *actor = holder(kind_of(MUTEX), client);

    ck_assert_msg(count_nodes() == 1, "\"%s\" led somewhere else", connect_string);
    OK(finish(actor));
    undo(client);
}

TEST(spaces_line_ends_and_trailing_slashes_do_no_harm)
{
    const char *server = server_address(0);

    expect_to_work(text("  %s ,\t%s ", server, server_address(1)));
    expect_to_work(text("%s\r\n", server));
    expect_to_work(text("%s/", server));
    expect_to_work(text("%s,", server));
}

TEST(a_host_name_is_resolved)
{
    expect_to_work(text(KNOWN_HOST ":%u", proxy_port(new_proxy())));
}

/* Linux connects it to loopback, so the socket reports another address than was asked for. */
TEST(the_unspecified_address_means_this_host)
{
    expect_to_work(text("0.0.0.0:%u", proxy_port(new_proxy())));
}

TEST(an_ipv6_address_goes_in_brackets)
{
    struct proxy *proxy = new_ipv6_proxy();

    if (proxy)
        expect_to_work(proxy_address(proxy));
    else
        report("skip %s: this machine has no [::1]", test_name());
}

/* The name never resolves, since port 2181 of this machine is not the test's to connect to. */
TEST(the_port_may_be_left_out)
{
    expect_to_work(text("unknown.test,%s", server_address(0)));
}

TEST(a_dead_or_unresolvable_server_is_passed_over)
{
    const char *dead = dead_address();

    expect_to_work(text("%s,%s", dead, server_address(0)));
    expect_to_work(text("%s,%s", server_address(0), dead));
    expect_to_work(text("unknown.test:2181,%s,%s", dead, server_address(0)));
}

TEST(a_silent_server_is_passed_over)
{
    struct proxy *silent = new_proxy();
    const char *both = text("%s,%s", proxy_address(silent), server_address(0));

    proxy_go_silent(silent);
    /* The order of attempts may be random. */
    for (int i = 0; i < 40 && proxy_connections(silent) == 0; i++)
        undo(connect_client(both, new_config(SHORT_SESSION_MS)));
    ck_assert_uint_gt(proxy_connections(silent), 0);
}

TEST(a_chroot_is_made_and_holds_everything, .kinds = EVERY_KIND)
{
    const char *chroot = text("%s/shop/eu", root_path());
    zkl_client *inside =
        connect_client(text("%s%s/ ", servers(), chroot), new_config(LONG_SESSION_MS));
    zkl_client *outside = new_client();
    zkl_hold *hold = take(new_lock_at(kind, inside, "/lock"), kind->mode);

    for (const struct node *node = find_nodes(); node; node = node->next)
        EXPECT_TEXT(node->path, text("%s/lock", chroot));

    struct actor *next = queued(start_actor(
        new_lock_at(rival(kind), outside, text("%s/lock", chroot)), ZKL_EXCLUSIVE, ZKL_FOREVER));

    OK(zkl_release(hold));
    OK(finish(next));
    delete_tree(root_path());
    OK(cycle(new_lock_at(kind, inside, "/lock"), kind->mode, PATIENCE_MS));
}

TEST(no_path_leaves_the_chroot)
{
    const char *paths[] = {"-beside/lock", "/../lock", "/a/../../lock"};
    zkl_client *client =
        connect_client(text("%s%s/jail", servers(), root_path()), new_config(LONG_SESSION_MS));
    zkl_lock *lock;

    for (size_t i = 0; i < COUNT(paths); i++)
        EXPECT(zkl_mutex_new(client, paths[i], &lock), ZKL_EINVAL);
}

TEST(a_bad_connect_string_is_refused_with_its_cause)
{
    const struct {
        const char *typed;
        const char *cause;
    } mistakes[] = {
        {NULL, "server"},
        {"", "server"},
        {" , ", "server"},
        {"/shop", "server"},
        {":2181", "host"},
        {"a.test:", "port"},
        {"a.test:0", "port"},
        {"a.test:65536", "port"},
        {"a.test:4294969477", "port"},
        {"a.test:http", "port"},
        {"a.test b.test", "comma"},
        {"a.test:2181;b.test:2181", "comma"},
        {"[::1:2181", "bracket"},
        {"[::1]2181", "bracket"},
        {repeat('a', 300), "too long"},
        {"zk://a.test", "URL"},
        {"a.test/shop,b.test/shop", "chroot"},
        {"a.test/shop/../x", ".."},
        {"a.test/\xf0\x9f\x94\x92", "U+1F512"},
    };

    for (size_t i = 0; i < COUNT(mistakes); i++) {
        zkl_client *client = scratch(1);

        EXPECT(zkl_client_open(mistakes[i].typed, NULL, &client), ZKL_EINVAL);
        ck_assert_ptr_null(client);
        EXPECT_TEXT(zkl_error_detail(), mistakes[i].cause);
    }
}

/* On a busy machine a wait may be over before the client has tried anything. */
static bool waits_in_vain_for(zkl_client *client, const char *server)
{
    int64_t began = now_ms();

    EXPECT(zkl_client_wait(client, 0), ZKL_EUNAVAILABLE);
    ck_assert_int_ge(now_ms() - began, SHORT_TIMEOUT_MS);
    return strstr(zkl_error_detail(), server) != NULL;
}

TEST(waiting_in_vain_names_the_server)
{
    const char *addresses[] = {dead_address(), "unknown.test"};

    for (size_t i = 0; i < COUNT(addresses); i++) {
        zkl_client *client = hasty_client(addresses[i]);

        AWAIT(waits_in_vain_for(client, addresses[i]));
    }
}
