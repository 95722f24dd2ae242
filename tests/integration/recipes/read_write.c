/* The read-write lock, and both ways to downgrade. */
#include "support.h"

static const struct kind *reader(void)
{
    return kind_of(READER);
}

static const struct kind *writer(void)
{
    return kind_of(WRITER);
}

/* Runs `scene` with its three parts on one client, on three, and on two in each way. */
static void for_each_casting(void (*scene)(zkl_client *a, zkl_client *b, zkl_client *c))
{
    zkl_client *x = new_client();
    zkl_client *y = new_client();

    scene(x, x, x);
    scene(x, y, new_client());
    scene(x, x, y);
    scene(x, y, x);
    scene(x, y, y);
}

static void writer_waits_for_every_reader(zkl_client *a, zkl_client *b, zkl_client *c)
{
    struct actor *first = holder(reader(), a);
    struct actor *second = holder(reader(), b);
    struct actor *third = waiter(writer(), c);

    OK(finish(second));
    ck_assert(keeps_waiting(third));
    hand_over(first, third);
    OK(finish(third));
}

TEST(readers_share_and_a_writer_waits_for_them_all)
{
    for_each_casting(writer_waits_for_every_reader);
}

static void reader_waits_behind_a_writer(zkl_client *a, zkl_client *b, zkl_client *c)
{
    struct actor *first = holder(reader(), a);
    struct actor *second = waiter(writer(), b);

    EXPECT(try_from(reader(), c), ZKL_EBUSY);

    struct actor *third = waiter(reader(), c);

    dismiss(second);
    OK(finish(third));
    OK(finish(first));
}

TEST(a_queued_writer_keeps_later_readers_out_until_it_leaves)
{
    for_each_casting(reader_waits_behind_a_writer);
}

static void readers_go_between_writers(zkl_client *a, zkl_client *b, zkl_client *c)
{
    struct actor *first = holder(writer(), a);
    struct actor *readers[] = {waiter(reader(), b), waiter(reader(), c), waiter(reader(), b)};
    struct actor *last = waiter(writer(), c);
    struct actor *late_reader = waiter(reader(), b);

    OK(finish(first));
    for (size_t i = 0; i < COUNT(readers); i++)
        granted(readers[i]);
    OK(finish(readers[2]));
    OK(finish(readers[0]));
    ck_assert(keeps_waiting(last));
    hand_over(readers[1], last);
    hand_over(last, late_reader);
    OK(finish(late_reader));
}

/* Scenario: writer, reader, writer are queued and the first leaves. */
TEST(a_writers_release_admits_the_readers_behind_it)
{
    for_each_casting(readers_go_between_writers);
}

static void one_of_two_readers_leaves(zkl_client *a, zkl_client *b, zkl_client *c)
{
    struct actor *first = holder(writer(), a);
    struct actor *leaver = waiter(reader(), b);
    struct actor *stayer = waiter(reader(), c);

    dismiss(leaver);
    ck_assert(keeps_waiting(stayer));
    hand_over(first, stayer);
    OK(finish(stayer));
}

/* Removing a watch removes it for the whole session. */
TEST(a_reader_that_leaves_does_not_take_anothers_watch)
{
    for_each_casting(one_of_two_readers_leaves);
}

/* A lock below this one may have a key of ten digits, here the number that the writer will get. It
 * must not make the second reader believe that it has seen every node before its own. */
TEST(a_child_that_only_looks_numbered_hides_no_writer)
{
    const char *decoy = text("%s/0000000002", main_path());
    zkl_client *client = new_client();

    make_path(decoy);

    struct actor *first = holder(reader(), client);

    sleep_ms(SETTLING_MS);

    struct actor *second = waiter(writer(), new_client());
    struct actor *third = waiter(reader(), client);

    delete_node(decoy);
    ck_assert(keeps_waiting(third));
    hand_over(first, second);
    hand_over(second, third);
    OK(finish(third));
}

TEST(upgrading_is_misuse)
{
    zkl_lock *lock = new_lock(reader(), new_client());
    zkl_hold *hold = take(lock, ZKL_SHARED);

    EXPECT(cycle(lock, ZKL_EXCLUSIVE, ZKL_FOREVER), ZKL_EMISUSE);
    ck_assert_uint_eq(count_nodes(), 1);
    OK(zkl_release(hold));
}

static zkl_hold *downgrade_by_call(zkl_lock *lock, zkl_hold *hold)
{
    (void)lock;
    OK(zkl_downgrade(hold));
    return hold;
}

static zkl_hold *downgrade_by_nesting(zkl_lock *lock, zkl_hold *hold)
{
    zkl_hold *shared;

    OK(zkl_acquire_shared(lock, 0, &shared));
    OK(zkl_release(hold));
    return shared;
}

static zkl_hold *(*downgrade)(zkl_lock *lock, zkl_hold *hold);

static void writer_waits_for_the_downgraded(zkl_client *a, zkl_client *b, zkl_client *c)
{
    zkl_lock *lock = new_lock(writer(), a);
    zkl_hold *hold = take_marked(lock);
    int64_t token = zkl_token(hold);
    struct actor *next_writer = waiter(writer(), b);
    struct actor *late_reader = waiter(reader(), c);

    sleep_ms(SETTLING_MS); /* the writer reads the mark, which must not let it in */
    hold = downgrade(lock, hold);
    ck_assert(keeps_waiting(next_writer));
    ck_assert_int_eq(zkl_token(hold), token);
    EXPECT(cycle(lock, ZKL_EXCLUSIVE, 0), ZKL_EMISUSE);
    OK(zkl_release(hold));
    ck_assert_int_gt(granted(next_writer)->token, token);
    hand_over(next_writer, late_reader);
    OK(finish(late_reader));
}

/* Scenario: a downgrade with a writer queued. */
TEST(a_writer_waits_for_a_hold_downgraded_by_the_call)
{
    downgrade = downgrade_by_call;
    for_each_casting(writer_waits_for_the_downgraded);
}

TEST(a_writer_waits_for_a_hold_downgraded_by_nesting)
{
    downgrade = downgrade_by_nesting;
    for_each_casting(writer_waits_for_the_downgraded);
}

static void readers_join_the_downgraded(zkl_client *a, zkl_client *b, zkl_client *c)
{
    zkl_lock *lock = new_lock(writer(), a);
    zkl_hold *hold = take(lock, ZKL_EXCLUSIVE);
    struct actor *next_reader = waiter(reader(), b);
    struct actor *next_writer = waiter(writer(), c);

    hold = downgrade(lock, hold);
    OK(finish(next_reader));
    ck_assert(keeps_waiting(next_writer));
    OK(zkl_release(hold));
    OK(finish(next_writer));
}

TEST(a_downgrade_admits_the_readers_behind_it)
{
    downgrade = downgrade_by_call;
    for_each_casting(readers_join_the_downgraded);
    downgrade = downgrade_by_nesting;
    for_each_casting(readers_join_the_downgraded);
}

TEST(releasing_the_inner_shared_hold_keeps_the_exclusive_one)
{
    zkl_lock *lock = new_lock(writer(), new_client());
    zkl_hold *hold = take(lock, ZKL_EXCLUSIVE);
    struct actor *other = waiter(reader(), new_client());

    OK(cycle(lock, ZKL_SHARED, 0));
    ck_assert(keeps_waiting(other));
    OK(cycle(lock, ZKL_EXCLUSIVE, 0));
    OK(zkl_release(hold));
    OK(finish(other));
}

TEST(the_inner_shared_hold_is_lost_with_the_exclusive_one)
{
    zkl_lock *lock = new_lock(writer(), new_client());
    zkl_hold *hold = take(lock, ZKL_EXCLUSIVE);
    struct journal *inner_events = record_events(lock);
    zkl_hold *inner = take(lock, ZKL_SHARED);

    delete_node(newest_node()->path);
    AWAIT_JOURNAL(inner_events, "LOST");
    EXPECT(zkl_check(inner), ZKL_ELOST);
    EXPECT(zkl_release(inner), ZKL_ELOST);
    EXPECT(zkl_release(hold), ZKL_ELOST);
}

TEST(a_hold_that_was_entered_again_does_not_downgrade)
{
    zkl_lock *lock = new_lock(writer(), new_client());
    zkl_hold *outer = take(lock, ZKL_EXCLUSIVE);
    zkl_hold *inner = take(lock, ZKL_EXCLUSIVE);

    EXPECT(zkl_downgrade(inner), ZKL_EMISUSE);
    EXPECT(try_from(reader(), new_client()), ZKL_EBUSY);
    OK(zkl_release(inner));
    OK(zkl_release(outer));
}

TEST(a_release_right_behind_a_downgrade_is_complete)
{
    zkl_lock *lock = new_lock(writer(), new_client());
    zkl_lock *other = new_lock(writer(), new_client());

    for (int i = 0; i < 10; i++) {
        OK(zkl_release(downgrade_by_call(lock, take(lock, ZKL_EXCLUSIVE))));
        OK(cycle(other, ZKL_EXCLUSIVE, 0));
    }
}

TEST(a_downgraded_hold_is_told_of_a_forced_deletion)
{
    zkl_lock *lock = new_lock(writer(), new_client());
    struct journal *events = record_events(lock);
    zkl_hold *hold = downgrade_by_call(lock, take(lock, ZKL_EXCLUSIVE));

    AWAIT(count_nodes() == 1 && strstr(newest_node()->name, "__READ__"));
    sleep_ms(SETTLING_MS);
    OK(zkl_check(hold));
    delete_node(newest_node()->path);
    AWAIT_JOURNAL(events, "LOST");
    EXPECT(zkl_release(hold), ZKL_ELOST);
}

/* The read node would take the place of a write node that is gone, ahead of the new holder. */
TEST(a_downgrade_does_not_revive_a_deleted_hold)
{
    zkl_client *other = new_client();
    struct proxy *proxy = new_proxy();
    zkl_hold *hold = take(new_lock(writer(), client_behind(proxy, LONG_SESSION_MS)), ZKL_EXCLUSIVE);

    proxy_go_silent(proxy);
    delete_node(newest_node()->path);

    struct actor *usurper = holder(writer(), other);

    OK(zkl_downgrade(hold));
    proxy_heal(proxy);
    AWAIT(zkl_check(hold) == ZKL_ELOST);
    EXPECT(zkl_release(hold), ZKL_ELOST);
    OK(finish(usurper));
}

TEST(only_an_exclusive_hold_on_a_read_write_lock_downgrades, .kinds = EVERY_KIND & ~WRITER)
{
    zkl_hold *hold = take(new_lock(kind, new_client()), kind->mode);

    EXPECT(zkl_downgrade(hold), ZKL_EMISUSE);
    OK(zkl_release(hold));
}

TEST(only_a_read_write_lock_is_shared, .kinds = EVERY_KIND & ~(READER | WRITER))
{
    EXPECT(cycle(new_lock(kind, new_client()), ZKL_SHARED, 0), ZKL_EMISUSE);
    ck_assert(!node_exists(root_path()));
}
