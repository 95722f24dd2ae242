/* The names and the data of nodes, and what other programs' nodes mean. */
#include "support.h"

#include <regex.h>

#define UUID "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
#define PEER_UUID "_c_0f8fad5b-d9cb-469f-a165-70867728950e"
#define PEER_HEX "0f8fad5bd9cb469fa16570867728950e"

static const struct dialect {
    const char *name;
    const char *exclusive;
    const char *shared;
    const char *peer;
} dialects[] = {
    {"curator", "_c_" UUID "-lock-", "_c_" UUID "-read-lock-", PEER_UUID "-lock-"},
    {"curator-rw", "_c_" UUID "-__WRIT__", "_c_" UUID "-__READ__", PEER_UUID "-__WRIT__"},
    {"kazoo", "[0-9a-f]{32}__lock__", "[0-9a-f]{32}__rlock__", PEER_HEX "__lock__"},
    {"curator-latch", "_c_" UUID "-latch-", NULL, PEER_UUID "-latch-"},
};

static struct actor *speak(zkl_client *client, const struct dialect *dialect, zkl_mode mode)
{
    zkl_lock *lock = new_lock(kind_of(dialect->shared ? WRITER : MUTEX), client);

    OK(zkl_lock_set_dialect(lock, dialect->name));
    return start_actor(lock, mode, ZKL_FOREVER);
}

static void expect_name(struct actor *actor, const char *prefix)
{
    regex_t pattern;

    granted(actor);

    const char *name = newest_node()->name;

    ck_assert_int_eq(regcomp(&pattern, text("^%s[0-9]{10}$", prefix), REG_EXTENDED), 0);
    ck_assert_msg(regexec(&pattern, name, 0, NULL, 0) == 0, "%s is not %s", name, prefix);
    regfree(&pattern);
    OK(finish(actor));
}

TEST(nodes_are_named_as_the_peers_name_theirs)
{
    zkl_client *client = new_client();

    for (const struct dialect *dialect = dialects; dialect < dialects + COUNT(dialects);
         dialect++) {
        expect_name(speak(client, dialect, ZKL_EXCLUSIVE), dialect->exclusive);
        if (dialect->shared)
            expect_name(speak(client, dialect, ZKL_SHARED), dialect->shared);
    }
}

TEST(each_kind_has_its_default_dialect, .kinds = SINGLE_QUEUE_KINDS)
{
    const struct dialect *dialect = &dialects[kind->flag & (READER | WRITER) ? 1 : 0];

    expect_name(holder(kind, new_client()),
                kind->mode == ZKL_SHARED ? dialect->shared : dialect->exclusive);
}

TEST(our_nodes_respect_each_other_in_every_dialect)
{
    zkl_client *clients[] = {new_client(), new_client()};

    for (size_t i = 0; i < COUNT(dialects) * COUNT(dialects); i++) {
        struct actor *first = granted(speak(clients[0], &dialects[i / 4], ZKL_EXCLUSIVE));
        struct actor *second = queued(speak(clients[1], &dialects[i % 4], ZKL_EXCLUSIVE));

        hand_over(first, second);
        OK(finish(second));
    }
}

TEST(a_peer_is_waited_for_in_its_dialect_and_named_in_any_other)
{
    zkl_client *client = new_client();

    make_path(main_path());
    for (size_t i = 0; i < COUNT(dialects) * COUNT(dialects); i++) {
        const struct dialect *theirs = &dialects[i / 4];
        const char *peer = make_contender(text("%s/%s", main_path(), theirs->peer), "peer");
        struct actor *actor = speak(client, &dialects[i % 4], ZKL_EXCLUSIVE);

        if (i / 4 == i % 4) {
            queued(actor);
            delete_node(peer);
            OK(finish(actor));
        } else {
            EXPECT(finish(actor), ZKL_EDIALECT);
            EXPECT_TEXT(actor->detail, theirs->name);
            delete_node(peer);
        }
    }
}

TEST(a_peers_data_is_never_a_mark)
{
    struct actor *first = holder(kind, new_client());
    const char *peer = make_contender(text("%s/%s", main_path(), dialects[0].peer), "");
    int64_t token = newest_node()->created;
    struct actor *third = waiter(kind, new_client());

    set_data(peer, text("host=peer\npid=1\nheld=%" PRId64 "\n", token));
    sleep_ms(SETTLING_MS);
    delete_node(peer);
    ck_assert(keeps_waiting(third));
    hand_over(first, third);
    OK(finish(third));
}

TEST(a_peer_whose_id_is_no_uuid_is_waited_for)
{
    make_path(main_path());

    const char *peer = make_contender(text("%s/_c_%s-lock-", main_path(), repeat('z', 36)), "");
    struct actor *second = waiter(kind, new_client());

    delete_node(peer);
    OK(finish(second));
}

TEST(children_without_a_number_are_ignored, .kinds = MUTEX | WRITER)
{
    make_path(text("%s/notes", main_path()));
    make_path(text("%s/lock-123", main_path()));
    OK(try_from(kind, new_client()));
}

/* The next LeaderLatch would lose its watch, and never take over. */
TEST(a_latch_node_is_never_marked)
{
    zkl_lock *lock = new_lock(kind, new_client());

    OK(zkl_lock_set_dialect(lock, dialects[3].name));

    struct actor *first = after_waiting(lock);
    struct actor *second = queued(speak(new_client(), &dialects[3], ZKL_EXCLUSIVE));

    sleep_ms(2L * SETTLING_MS);
    ck_assert_int_eq(find_nodes()->version, 0);
    hand_over(first, second);
    OK(finish(second));
}

TEST(a_node_shows_host_process_and_label, .kinds = EVERY_KIND & ~(ELECTION | LOCK_SET))
{
    zkl_lock *lock = new_lock(kind, new_client());
    char host[256] = "";

    OK(zkl_lock_set_label(lock, "nightly = caf\xc3\xa9"));

    zkl_hold *hold = take(lock, kind->mode);
    const char *data = node_data(newest_node()->path);

    gethostname(host, sizeof host - 1);
    EXPECT_TEXT(data, text("host=%s\n", host));
    EXPECT_TEXT(data, text("pid=%d\n", getpid()));
    EXPECT_TEXT(data, "label=nightly = caf\xc3\xa9\n");
    OK(zkl_release(hold));
}

TEST(the_callers_data_stays_as_it_is, .kinds = MUTEX | WRITER)
{
    zkl_lock *lock = new_lock(kind, new_client());

    OK(zkl_lock_set_data(lock, "{\"job\": 7}", 10));

    struct actor *first = after_waiting(lock);
    const char *node = newest_node()->path;
    struct actor *second = waiter(kind, new_client());

    sleep_ms(2L * SETTLING_MS);
    ck_assert_str_eq(node_data(node), "{\"job\": 7}");
    hand_over(first, second);
    OK(finish(second));
}

TEST(settings_are_refused_after_the_first_acquire, .kinds = EVERY_KIND & ~LOCK_SET)
{
    zkl_lock *lock = new_lock(kind, new_client());

    OK(cycle(lock, kind->mode, 0));
    EXPECT(zkl_lock_set_dialect(lock, "kazoo"), ZKL_EMISUSE);
    EXPECT(zkl_lock_set_label(lock, "late"), ZKL_EMISUSE);
    EXPECT(zkl_lock_set_data(lock, "late", 4), ZKL_EMISUSE);
    EXPECT(zkl_lock_set_max_hold(lock, 1000, 1000), ZKL_EMISUSE);
}
