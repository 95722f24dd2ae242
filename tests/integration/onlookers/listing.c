/* zkl_list() and zkl_leader(). */
#include "support.h"

#define CURATOR "_c_11111111-2222-4333-8444-555555555555-"
#define KAZOO "abcdefabcdefabcdefabcd0123456789"
#define OURS(serial) "_c_7a6b6c00-000" #serial "-8001-0100-000000000001-" /* for one permit */

static void free_listing(void *listing)
{
    zkl_listing_free(listing);
}

static zkl_listing *list(zkl_client *client, const char *path, bool recursive)
{
    zkl_listing *listing;

    OK(zkl_list(client, path, recursive ? ZKL_LIST_RECURSIVE : 0, &listing));
    defer(free_listing, listing);
    return listing;
}

/* A letter for each entry: Holder, Waiter or Record. */
static const char *roles(const zkl_listing *listing)
{
    char *letters = scratch(zkl_listing_count(listing) + 1);

    for (size_t i = 0; i < zkl_listing_count(listing); i++)
        letters[i] = "HWR"[zkl_listing_entry(listing, i)->role];
    return letters;
}

static const char *roles_now(zkl_client *client)
{
    return roles(list(client, main_path(), false));
}

static const char *peer(const char *below, const char *data)
{
    char *prefix = text("%s%s", main_path(), below);

    make_path(text("%.*s", (int)(strrchr(prefix, '/') - prefix), prefix));
    return make_contender(prefix, data);
}

TEST(lists_the_holder_and_then_the_waiters,
     .kinds = EXCLUSIVE_KINDS & ~(LOCK_SET | STRIPE | WEIGHTED))
{
    zkl_client *onlooker = new_client();

    ck_assert_str_eq(roles_now(onlooker), "");
    struct actor *first = holder(kind, new_client());
    struct actor *second = waiter(kind, new_client());
    struct actor *third = waiter(kind, new_client());
    zkl_listing *listing = list(onlooker, text("%s/", main_path()), false);
    const zkl_entry *entry = zkl_listing_entry(listing, 0);

    ck_assert_str_eq(roles(listing), "HWW");
    ck_assert_str_eq(entry->path, main_path());
    ck_assert(node_exists(text("%s/%s", entry->path, entry->node)));
    ck_assert_int_eq(entry->token, first->token);
    ck_assert_int_ge(entry->since_ms, entry->queued_ms);
    ck_assert_int_eq(entry->permits != 0, (kind->flag & SEMAPHORE_KINDS) != 0);
    ck_assert_int_eq(zkl_listing_entry(listing, 1)->since_ms, 0);
    ck_assert_ptr_null(zkl_listing_entry(listing, 3));

    hand_over(first, second);
    listing = list(onlooker, main_path(), false);
    ck_assert_str_eq(roles(listing), "HW");
    ck_assert_int_eq(zkl_listing_entry(listing, 0)->token, second->token);
    hand_over(second, third);
    OK(finish(third));
    ck_assert_str_eq(roles_now(onlooker), "");
}

TEST(shows_who_holds_and_keeps_the_token_of_a_downgrade)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(kind_of(WRITER), client);

    OK(zkl_lock_set_label(lock, "a=b c"));
    zkl_hold *hold = take(lock, ZKL_EXCLUSIVE);
    const zkl_entry *entry = zkl_listing_entry(list(client, main_path(), false), 0);
    ck_assert_str_eq(entry->label, "a=b c");
    ck_assert_ptr_nonnull(entry->host);
    ck_assert_int_eq(entry->pid, getpid());
    ck_assert_int_eq(entry->mode, ZKL_EXCLUSIVE);

    OK(zkl_downgrade(hold));
    AWAIT((entry = zkl_listing_entry(list(client, main_path(), false), 0)) &&
          entry->mode == ZKL_SHARED);
    ck_assert_int_eq(entry->token, zkl_token(hold));
    OK(zkl_release(hold));
}

TEST(readers_hold_up_to_the_first_writer_in_any_dialect)
{
    peer("/" CURATOR "__READ__", "");
    peer("/" KAZOO "__rlock__", "an id");
    peer("/x-42-", "");
    peer("/" CURATOR "__READ__", "");
    make_path(text("%s/notes", main_path()));

    zkl_listing *listing = list(new_client(), main_path(), false);
    const zkl_entry *second = zkl_listing_entry(listing, 1);
    ck_assert_str_eq(roles(listing), "HHWW");
    ck_assert_str_eq(second->data, "an id");
    ck_assert(!second->host && !second->label && second->pid == 0);
    delete_tree(main_path());
}

TEST(a_curator_that_waits_for_a_permit_is_one_waiter)
{
    zkl_client *client = new_client();

    peer("/leases/" CURATOR "lease-", "");
    peer("/leases/" CURATOR "lease-", "");
    ck_assert_str_eq(roles_now(client), "HH");
    peer("/locks/" CURATOR "lock-", "");
    ck_assert_str_eq(roles_now(client), "HHW");
    peer("/leases/" CURATOR "lease-", "");
    peer("/locks/" CURATOR "lock-", "");
    ck_assert_str_eq(roles_now(client), "HHWW");
    ck_assert_str_eq(roles(list(client, root_path(), true)), "HHWW");
    delete_tree(main_path());
}

TEST(a_holder_that_has_yet_to_leave_the_gate_is_no_waiter, .kinds = SEMAPHORE | KAZOO_SEMAPHORE)
{
    zkl_client *onlooker = new_client();

    /* The first round finds no parent for its lease, and so sends the create twice. */
    for (int round = 0; round < 2; round++) {
        struct proxy *proxy = new_proxy();
        zkl_client *client = client_behind(proxy, LONG_SESSION_MS);

        proxy_arm(proxy, (struct fault){.at = REQUESTS(OP_DELETE), .action = STALL});
        struct actor *first = holder(kind, client);
        AWAIT(proxy_struck(proxy));
        ck_assert_str_eq(roles_now(onlooker), "H");
        proxy_heal(proxy);
        OK(finish(first));
    }
}

/* Each has queued at the gate before the one ahead made its lease, and has yet to make its own. */
TEST(the_next_in_the_gate_is_a_waiter_though_its_session_has_the_newest_lease)
{
    zkl_client *onlooker = new_client();

    peer("/locks/" OURS(2) "lock-", "");
    peer("/locks/" OURS(3) "lock-", "");
    peer("/leases/" OURS(1) "lease-", "");
    ck_assert_str_eq(roles_now(onlooker), "HWW");
    peer("/leases/" OURS(2) "lease-", "");
    ck_assert_str_eq(roles_now(onlooker), "HWW");
    delete_tree(main_path());
}

TEST(a_recursive_listing_finds_the_waiters_beside_a_kazoo_semaphore, .kinds = KAZOO_SEMAPHORE)
{
    zkl_client *client = new_client();
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(kind, client);
    zkl_listing *listing = list(client, root_path(), true);

    ck_assert_str_eq(roles(listing), "HW");
    ck_assert_str_eq(zkl_listing_entry(listing, 1)->path, main_path());
    dismiss(second);
    OK(finish(first));
}

TEST(a_lock_called_locks_is_no_gate)
{
    peer("/locks/" CURATOR "lock-", "");

    zkl_listing *listing = list(new_client(), root_path(), true);

    ck_assert_str_eq(roles(listing), "H");
    ck_assert_str_eq(zkl_listing_entry(listing, 0)->path, text("%s/locks", main_path()));
    delete_tree(main_path());
}

TEST(a_recursive_listing_is_by_path_and_without_the_chroot)
{
    static const char *const paths[] = {"/a",
                                        "/a/b/c",
                                        "/leases",
                                        "/locks",
                                        "/once",
                                        "/order/2027010200",
                                        "/order/2027010201",
                                        ("/sum/" KAZOO)};
    zkl_client *client =
        connect_client(text("%s%s", servers(), root_path()), new_config(LONG_SESSION_MS));
    zkl_hold *holds[COUNT(paths)];

    for (size_t i = COUNT(paths); i-- > 0;)
        holds[i] = take(new_lock_at(kind, client, paths[i]), ZKL_EXCLUSIVE);
    zkl_listing *listing = list(client, "/", true);
    ck_assert_str_eq(roles(listing), repeat('H', COUNT(paths)));
    ck_assert_str_eq(roles(list(client, "/", false)), "");
    ck_assert_str_eq(roles(list(client, "/a", false)), "H");
    for (size_t i = 0; i < COUNT(paths); i++) {
        ck_assert_str_eq(zkl_listing_entry(listing, i)->path, paths[i]);
        OK(zkl_release(holds[i]));
    }
}

static void *list_elsewhere(void *client)
{
    zkl_listing *listing;

    zkl_list(client, main_path(), 0, &listing);
    return listing;
}

TEST(reads_follow_a_sync_and_do_not_wait_for_each_other)
{
    enum { NODES = 20 };
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    void *listing;

    for (int i = 0; i < NODES; i++)
        peer("/" CURATOR "lock-", "");
    proxy_arm(proxy, (struct fault){.at = REPLIES(OP_GET), .action = STALL});

    pthread_t thread = start_thread(list_elsewhere, client);

    AWAIT(proxy_struck(proxy) && proxy_count(proxy, REQUESTS(OP_GET)) >= NODES);
    ck_assert_int_eq(proxy_count(proxy, REPLIES(OP_GET)), 0);
    ck_assert_int_eq(proxy_count(proxy, REQUESTS(OP_SYNC, .path = main_path())), 1);

    proxy_heal(proxy);
    pthread_join(thread, &listing);
    ck_assert_int_eq(zkl_listing_count(listing), NODES);
    zkl_listing_free(listing);
    delete_tree(main_path());
}

TEST(a_node_that_vanishes_is_left_out)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    const char *first = peer("/" CURATOR "lock-", "first");

    peer("/" CURATOR "lock-", "second");
    proxy_arm(proxy, (struct fault){.at = REQUESTS(OP_GET, .path = first),
                                    .action = FAIL,
                                    .error = WIRE_NO_NODE});
    zkl_listing *listing = list(client, main_path(), false);
    ck_assert_str_eq(roles(listing), "H");
    ck_assert_str_eq(zkl_listing_entry(listing, 0)->data, "second");
    delete_tree(main_path());
}

TEST(a_listing_that_fails_says_why)
{
    zkl_client *client = hasty_client(dead_address());
    zkl_listing *listing;

    EXPECT(zkl_list(client, "lock", 0, &listing), ZKL_EINVAL);
    EXPECT(zkl_list(client, "/lock", 2, &listing), ZKL_EINVAL);
    EXPECT(zkl_list(NULL, "/lock", 0, &listing), ZKL_EINVAL);
    EXPECT(zkl_list(client, "/lock", 0, &listing), ZKL_EUNAVAILABLE);
    ck_assert_ptr_null(listing);
}

TEST(the_leader_is_the_first_candidate)
{
    zkl_client *client = new_client();
    char *leader;
    int64_t token;

    EXPECT(zkl_leader(client, main_path(), NULL, &leader), ZKL_ENOTFOUND);
    ck_assert_ptr_null(leader);
    peer("/" CURATOR "latch-", "first");
    peer("/" CURATOR "latch-", "second");
    OK(zkl_leader(client, main_path(), &token, &leader));
    ck_assert_int_eq(token, find_nodes()->created);
    ck_assert_str_eq(leader, "first");
    free(leader);
    delete_tree(main_path());
}
