/* Semaphores with several permits, in Curator's layout and in kazoo's. */
#include "support.h"

#define LAYOUTS (SEMAPHORE | KAZOO_SEMAPHORE)

static zkl_lock *new_semaphore(const struct kind *kind, zkl_client *client, unsigned permits,
                               unsigned weight)
{
    return new_semaphore_at(kind, client, main_path(), permits, weight);
}

static struct actor *ask_for(const struct kind *kind, zkl_client *client, unsigned weight)
{
    return start_actor(new_semaphore(kind, client, 3, weight), ZKL_EXCLUSIVE, ZKL_FOREVER);
}

static void expect_every_permit(const struct kind *kind, zkl_client *client)
{
    OK(finish(ask_for(kind, client, 3)));
}

TEST(any_holders_release_admits_the_next_waiter, .kinds = LAYOUTS)
{
    zkl_client *clients[] = {new_client(), new_client()};
    struct actor *holders[3];

    for (size_t i = 0; i < COUNT(holders); i++)
        holders[i] = granted(ask_for(kind, clients[i % 2], 1));
    for (size_t i = 0; i < 2 * COUNT(holders); i++) {
        struct actor *next = queued(ask_for(kind, clients[i % 2], 1));
        struct actor *later = queued(ask_for(kind, clients[i / 3], 1));
        size_t leaver = (2 * i + 1) % 3;

        hand_over(holders[leaver], next);
        holders[leaver] = next;
        ck_assert(keeps_waiting(later));
        dismiss(later);
    }
    for (size_t i = 0; i < COUNT(holders); i++)
        OK(finish(holders[i]));
}

TEST(a_heavy_waiter_takes_all_or_none_and_is_not_overtaken, .kinds = LAYOUTS)
{
    zkl_client *client = new_client();
    zkl_client *other = new_client();
    struct actor *first = granted(ask_for(kind, client, 1));
    struct actor *second = granted(ask_for(kind, other, 1));
    struct actor *heavy = queued(ask_for(kind, other, 3));
    struct actor *light = queued(ask_for(kind, client, 1));

    OK(finish(first));
    ck_assert(keeps_waiting(heavy));
    hand_over(second, heavy);
    ck_assert(keeps_waiting(light));
    hand_over(heavy, light);
    OK(finish(light));
}

TEST(a_heavy_release_admits_several, .kinds = LAYOUTS)
{
    zkl_client *client = new_client();
    struct actor *heavy = granted(ask_for(kind, new_client(), 3));
    struct actor *light[3];

    for (size_t i = 0; i < COUNT(light); i++)
        light[i] = queued(ask_for(kind, client, 1));
    OK(finish(heavy));
    for (size_t i = 0; i < COUNT(light); i++)
        granted(light[i]);
    for (size_t i = 0; i < COUNT(light); i++)
        OK(finish(light[i]));
}

/* Scenario: a semaphore's waiter is cancelled or disconnected. */
TEST(waiters_that_go_away_take_no_permit_along, .kinds = LAYOUTS)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = new_client();
    zkl_client *closed = new_client();
    struct actor *first = granted(ask_for(kind, client, 2));
    struct actor *cut_off = queued(ask_for(kind, client_behind(proxy, LONG_SESSION_MS), 2));
    struct actor *abandoned = queued(ask_for(kind, closed, 2));
    struct actor *cancelled = queued(ask_for(kind, client, 2));
    struct actor *light = queued(ask_for(kind, client, 1));

    proxy_refuse(proxy);
    dismiss(cut_off);
    proxy_heal(proxy);
    undo(closed);
    EXPECT(finish(abandoned), ZKL_ECLOSED);
    dismiss(cancelled);
    OK(finish(light));
    OK(finish(first));
    expect_every_permit(kind, client);
}

/* Scenario: many tries at once. */
TEST(simultaneous_tries_never_pass_the_limit, .kinds = LAYOUTS)
{
    zkl_client *clients[] = {new_client(), new_client(), new_client(), new_client()};
    struct actor *actors[16];

    for (int round = 0; round < 4; round++) {
        unsigned grants = 0;

        for (size_t i = 0; i < COUNT(actors); i++)
            actors[i] = start_actor(new_semaphore(kind, clients[i % 4], 3, 1), ZKL_EXCLUSIVE, 0);
        for (size_t i = 0; i < COUNT(actors); i++)
            grants += await_result(actors[i]) == ZKL_OK;
        for (size_t i = 0; i < COUNT(actors); i++)
            EXPECT(finish(actors[i]), actors[i]->result == ZKL_OK ? ZKL_OK : ZKL_EBUSY);
        ck_assert_uint_ge(grants, 1);
        ck_assert_uint_le(grants, 3);
        AWAIT(count_nodes() == 0);
    }
}

TEST(tries_in_turn_get_every_permit, .kinds = LAYOUTS)
{
    zkl_lock *locks[] = {new_semaphore(kind, new_client(), 4, 1),
                         new_semaphore(kind, new_client(), 4, 1)};
    zkl_hold *holds[4];

    for (size_t i = 0; i < COUNT(holds); i++) {
        OK(zkl_acquire(locks[i / 2], 0, &holds[i]));
        AWAIT(i % 2 == 0 || count_nodes() == i + 1); /* it may still be leaving the gate */
    }
    EXPECT(cycle(locks[0], ZKL_EXCLUSIVE, 0), ZKL_EBUSY);
    for (size_t i = 0; i < COUNT(holds); i++)
        OK(zkl_release(holds[i]));
}

TEST(a_crowd_stays_within_the_limit, .kinds = LAYOUTS, .heavy = true)
{
    struct crowd *crowd =
        new_crowd((struct crowd_plan){.kind = kind, .permits = 3, .impatient = true});

    for (int i = 0; i < 3; i++)
        crowd_add(crowd, new_client(), 3);
    crowd_advance(crowd, 10);
    ck_assert_uint_eq(crowd_stop(crowd), 0);
    expect_every_permit(kind, new_client());
}

TEST(clients_that_disagree_on_the_limit_get_an_error, .kinds = LAYOUTS)
{
    zkl_client *clients[] = {new_client(), new_client()};
    struct actor *first = granted(ask_for(kind, clients[0], 1));

    for (size_t i = 0; i < COUNT(clients); i++) {
        EXPECT(cycle(new_semaphore(kind, clients[i], 2, 1), ZKL_EXCLUSIVE, ZKL_FOREVER),
               ZKL_EPERMITS);
        EXPECT(cycle(new_semaphore(kind, clients[i], 7, 1), ZKL_EXCLUSIVE, ZKL_FOREVER),
               ZKL_EPERMITS);
        EXPECT_TEXT(zkl_error_detail(), main_path());
    }
    OK(finish(first));
    expect_every_permit(kind, clients[1]);
}

/* Leaving out the permits on one host is an easy mistake. */
TEST(a_mutex_beside_a_semaphore_gets_an_error, .kinds = LAYOUTS)
{
    struct actor *first = granted(ask_for(kind, new_client(), 1));

    EXPECT(finish(contender(kind_of(MUTEX), new_client(), ZKL_FOREVER)), ZKL_EPERMITS);
    OK(finish(first));
}

TEST(a_semaphore_beside_a_mutex_gets_an_error, .kinds = LAYOUTS)
{
    struct actor *first = holder(kind_of(MUTEX), new_client());

    EXPECT(finish(ask_for(kind, new_client(), 1)), ZKL_EPERMITS);
    OK(finish(first));
}

TEST(a_client_cannot_use_a_path_as_a_mutex_and_in_kazoos_layout_at_once,
     .kinds = MUTEX | KAZOO_SEMAPHORE)
{
    zkl_client *client = new_client();
    struct actor *first = holder(kind, client);
    struct actor *second =
        contender(kind_of(kind->flag == MUTEX ? KAZOO_SEMAPHORE : MUTEX), client, ZKL_FOREVER);

    EXPECT(finish(second), ZKL_EPERMITS);
    EXPECT_TEXT(second->detail, "both as a lock and as a semaphore");
    OK(finish(first));
}

TEST(a_path_may_serve_a_mutex_and_a_semaphore_in_turn, .kinds = LAYOUTS)
{
    zkl_client *client = new_client();

    for (int round = 0; round < 3; round++) {
        OK(finish(holder(kind_of(MUTEX), client)));
        expect_every_permit(kind, client);
    }
}

TEST(a_semaphore_in_the_other_layout_gets_an_error, .kinds = LAYOUTS)
{
    struct actor *first = granted(ask_for(kind, new_client(), 1));
    struct actor *second = ask_for(kind_of(LAYOUTS & ~kind->flag), new_client(), 1);

    EXPECT(finish(second), ZKL_EDIALECT);
    EXPECT_TEXT(second->detail, kind->flag == SEMAPHORE ? "dialect curator" : "dialect kazoo");
    OK(finish(first));
}

TEST(the_largest_limit_works, .kinds = LAYOUTS)
{
    zkl_hold *hold = take(new_semaphore(kind, new_client(), ZKL_MAX_PERMITS, 1), ZKL_EXCLUSIVE);

    OK(cycle(new_semaphore(kind, new_client(), ZKL_MAX_PERMITS, 40), ZKL_EXCLUSIVE, PATIENCE_MS));
    OK(zkl_release(hold));
}

TEST(impossible_limits_and_weights_are_refused)
{
    zkl_client *client = new_client();
    zkl_lock *lock;

    EXPECT(zkl_semaphore_new(client, main_path(), 0, &lock), ZKL_EINVAL);
    ck_assert_int_ne(zkl_semaphore_new(client, main_path(), ZKL_MAX_PERMITS + 1, &lock), ZKL_OK);
    ck_assert_ptr_null(lock);
    lock = new_semaphore(kind, client, 3, 1);
    EXPECT(zkl_lock_set_weight(lock, 0), ZKL_EINVAL);
    EXPECT(zkl_lock_set_weight(lock, 4), ZKL_EINVAL);
    ck_assert_int_ne(zkl_lock_set_weight(new_lock(kind, client), 2), ZKL_OK);
}

TEST(curators_layout_has_leases_behind_a_gate)
{
    zkl_client *client = new_client();
    struct actor *first = granted(ask_for(kind, client, 1));

    AWAIT(count_nodes() == 1);
    EXPECT_TEXT(newest_node()->path, text("%s/leases/_c_", main_path()));
    EXPECT_TEXT(newest_node()->name, "-lease-0");

    struct actor *second = queued(ask_for(kind, client, 3));

    EXPECT_TEXT(find_nodes()->next->path, text("%s/locks/_c_", main_path()));
    hand_over(first, second);
    OK(finish(second));
}

TEST(kazoos_layout_stores_the_limit)
{
    struct actor *first = granted(ask_for(kind_of(KAZOO_SEMAPHORE), new_client(), 1));

    AWAIT(count_nodes() == 1);
    ck_assert_str_eq(node_data(main_path()), "3");
    ck_assert_str_eq(newest_node()->path, text("%s/%.32s", main_path(), newest_node()->name));
    ck_assert(node_exists(text("%s-__lock__", main_path())));
    OK(finish(first));
}

TEST(kazoos_layout_stores_the_limit_in_a_parent_that_has_none)
{
    make_path(main_path());
    expect_every_permit(kind_of(KAZOO_SEMAPHORE), new_client());
    ck_assert_str_eq(node_data(main_path()), "3");
}
