/* Several locks as one hold. */
#include "support.h"

static zkl_lock *member(zkl_client *client, char letter)
{
    return new_lock_at(kind_of(MUTEX), client, text("%s/%c", root_path(), letter));
}

static zkl_lock *set_of(zkl_lock *const *members, size_t count)
{
    zkl_lock *set;

    OK(zkl_lockset_new(members, count, &set));
    return own_lock(set);
}

static zkl_lock *new_set(zkl_client *client, const char *letters)
{
    zkl_lock *members[8];

    for (size_t i = 0; letters[i]; i++)
        members[i] = member(client, letters[i]);
    return set_of(members, strlen(letters));
}

TEST(a_set_holds_every_member_with_a_token_for_each)
{
    zkl_client *client = new_client();
    zkl_client *other = new_client();
    zkl_lock *members[] = {member(client, 'c'), member(client, 'a'), member(client, 'b')};
    zkl_hold *hold = take(set_of(members, COUNT(members)), ZKL_EXCLUSIVE);

    ck_assert_uint_eq(count_nodes(), 3);
    ck_assert_int_eq(zkl_token(hold), find_nodes()->created);
    for (const struct node *node = find_nodes(); node; node = node->next) {
        char letter = node->name[-2];

        ck_assert_int_eq(zkl_token_of(hold, members[(letter - 'a' + 1) % 3]), node->created);
        EXPECT(cycle(member(other, letter), ZKL_EXCLUSIVE, 0), ZKL_EBUSY);
    }
    ck_assert_int_eq(zkl_token_of(hold, member(client, 'z')), 0);
    OK(zkl_release(hold));
}

TEST(a_set_that_cannot_have_all_keeps_none)
{
    zkl_client *other = new_client();
    zkl_lock *set = new_set(new_client(), "abc");

    for (const char *letter = "abc"; *letter; letter++) {
        zkl_hold *obstacle = take(member(other, *letter), ZKL_EXCLUSIVE);
        struct actor *timed = start_actor(set, ZKL_EXCLUSIVE, 0);

        EXPECT(finish(timed), ZKL_EBUSY);
        AWAIT(count_nodes() == 1);
        timed = queued(start_actor(new_set(other, "cba"), ZKL_EXCLUSIVE, ZKL_FOREVER));
        dismiss(timed);
        AWAIT(count_nodes() == 1);
        OK(zkl_release(obstacle));
    }
}

static void *cycle_often(void *set)
{
    for (int i = 0; i < 10; i++)
        OK(cycle(set, ZKL_EXCLUSIVE, PATIENCE_MS));
    return NULL;
}

TEST(sets_named_in_any_order_do_not_deadlock, .heavy = true)
{
    const char *orders[] = {"ab", "ba", "bc", "ca", "cba", "bac"};
    zkl_client *clients[] = {new_client(), new_client()};
    pthread_t threads[COUNT(orders)];

    for (size_t i = 0; i < COUNT(orders); i++)
        threads[i] = start_thread(cycle_often, new_set(clients[i % 2], orders[i]));
    for (size_t i = 0; i < COUNT(orders); i++)
        join_thread(threads[i]);
}

TEST(losing_any_member_loses_the_set_once)
{
    zkl_lock *set = new_set(new_client(), "abc");

    for (int lost = 0; lost < 3; lost++) {
        struct actor *actor = granted(start_actor(set, ZKL_EXCLUSIVE, ZKL_FOREVER));
        const struct node *node = find_nodes();

        for (int i = 0; i < lost; i++)
            node = node->next;
        delete_node(node->path);
        AWAIT_JOURNAL(actor->events, "LOST");
        ck_assert_uint_eq(count_nodes(), 2); /* the caller may still be stopping its work */
        delete_node(find_nodes()->path);
        EXPECT(finish(actor), ZKL_ELOST);
        AWAIT_JOURNAL(actor->events, "LOST RELEASED");
        AWAIT(count_nodes() == 0);
    }
}

TEST(a_member_lost_while_the_set_waits_is_taken_again)
{
    zkl_client *other = new_client();
    zkl_hold *last = take(member(other, 'b'), ZKL_EXCLUSIVE);
    struct actor *set =
        queued(start_actor(new_set(new_client(), "ab"), ZKL_EXCLUSIVE, ZKL_FOREVER));

    delete_node(find_nodes()->next->path);

    struct actor *usurper = start_actor(member(other, 'a'), ZKL_EXCLUSIVE, 0);

    /* The set may have been quicker to take the member back. */
    if (await_result(usurper) == ZKL_OK)
        sleep_ms(SETTLING_MS);
    OK(zkl_release(last));
    ck_assert(usurper->result != ZKL_OK || keeps_waiting(set));
    finish(usurper);
    granted(set);
    ck_assert_uint_eq(count_nodes(), 2);
    OK(finish(set));
}

TEST(members_may_be_of_any_kind, .kinds = EXCLUSIVE_KINDS & ~LOCK_SET)
{
    zkl_client *client = new_client();
    zkl_client *other = new_client();
    zkl_lock *members[] = {new_lock(kind, client), member(client, 'z')};
    zkl_hold *hold = take(set_of(members, COUNT(members)), ZKL_EXCLUSIVE);

    EXPECT(try_from(kind, other), ZKL_EBUSY);
    EXPECT(zkl_lock_set_label(members[1], "late"), ZKL_EMISUSE);
    OK(release_elsewhere(hold));
    OK(finish(holder(kind, other)));
}

TEST(a_path_named_twice_is_taken_once)
{
    zkl_hold *hold = take(new_set(new_client(), "aba"), ZKL_EXCLUSIVE);

    ck_assert_uint_eq(count_nodes(), 2);
    OK(zkl_release(hold));
}

TEST(two_kinds_of_lock_on_one_path_are_refused)
{
    zkl_client *client = new_client();
    zkl_lock *members[] = {new_lock(kind, client), new_lock(kind_of(SEMAPHORE), client)};
    zkl_lock *set;

    EXPECT(zkl_lockset_new(members, COUNT(members), &set), ZKL_EINVAL);
    EXPECT_TEXT(zkl_error_detail(), main_path());
}

TEST(a_set_in_a_set_stands_for_its_members)
{
    zkl_client *client = new_client();
    zkl_lock *members[] = {new_set(client, "ab"), new_set(client, "bc")};
    zkl_hold *hold = take(set_of(members, COUNT(members)), ZKL_EXCLUSIVE);

    ck_assert_uint_eq(count_nodes(), 3);
    ck_assert_int_eq(zkl_token_of(hold, member(client, 'c')), newest_node()->created);
    OK(zkl_release(hold));
}

TEST(the_shortest_limit_of_a_member_binds_the_set)
{
    zkl_client *client = new_client();
    zkl_lock *members[] = {member(client, 'a'), member(client, 'b')};

    OK(zkl_lock_set_max_hold(members[0], 400, 0));
    OK(zkl_lock_set_max_hold(members[1], 3600000, ZKL_FOREVER));

    struct actor *set =
        granted(start_actor(set_of(members, COUNT(members)), ZKL_EXCLUSIVE, ZKL_FOREVER));

    ck_assert_int_le(zkl_time_left(set->hold), 400);
    AWAIT(count_nodes() == 0);
    EXPECT(finish(set), ZKL_ELOST);
}

TEST(a_single_lock_is_its_own_only_member)
{
    zkl_client *client = new_client();
    zkl_hold *hold = take(member(client, 'a'), ZKL_EXCLUSIVE);

    ck_assert_int_eq(zkl_token_of(hold, member(client, 'a')), zkl_token(hold));
    ck_assert_int_eq(zkl_token_of(hold, member(client, 'b')), 0);
    OK(zkl_release(hold));
}

TEST(a_set_needs_members_of_one_client)
{
    zkl_lock *members[] = {member(new_client(), 'a'), member(new_client(), 'b'), NULL};
    zkl_lock *set = members[0];

    EXPECT(zkl_lockset_new(members, 2, &set), ZKL_EINVAL);
    ck_assert_ptr_null(set);
    EXPECT(zkl_lockset_new(members, 0, &set), ZKL_EINVAL);
    EXPECT(zkl_lockset_new(members + 1, 2, &set), ZKL_EINVAL);
    OK(zkl_lock_set_label(members[0], "still free"));
}
