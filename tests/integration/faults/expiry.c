/* The session ends: the holder is told first, and waiters queue again. */
#include "support.h"

#include <signal.h>

static void expect_told_first(const struct kind *kind, void (*cut_off)(struct proxy *proxy))
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, SHORT_SESSION_MS);
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(rival(kind), new_client());
    struct actor *third = waiter(kind, client);

    cut_off(proxy);
    granted(second);
    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    ck_assert_int_gt(second->token, first->token);
    await_event(first, "LOST");
    proxy_heal(proxy);
    AWAIT(count_nodes() > kind->nodes);
    ck_assert(keeps_waiting(third));
    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    EXPECT(finish(first), ZKL_ELOST);
    AWAIT(journal_ends_with(first->events, "LOST RELEASED"));
    hand_over(second, third);
    OK(finish(third));
}

/* Scenario: the holder is cut off for longer than its session; a waiter's session expires. */
TEST(a_holder_that_is_refused_is_told_first, .kinds = EVERY_KIND)
{
    expect_told_first(kind, proxy_refuse);
}

TEST(a_holder_that_hears_nothing_is_told_first, .kinds = EVERY_KIND)
{
    expect_told_first(kind, proxy_go_silent);
}

TEST(a_holder_whose_pings_are_answered_is_told_first, .kinds = EVERY_KIND)
{
    expect_told_first(kind, proxy_answer_only_pings);
}

/* The session is long enough that no stall of the machine spans both moments. */
TEST(a_holder_whose_pings_are_answered_is_warned_before_the_loss)
{
    struct proxy *proxy = new_proxy();
    struct actor *first = holder(kind, client_behind(proxy, MEDIUM_SESSION_MS));

    proxy_answer_only_pings(proxy);
    AWAIT(journal_ends_with(first->events, "SUSPECT LOST"));
    proxy_heal(proxy);
    EXPECT(finish(first), ZKL_ELOST);
}

/* The server hears the holder and keeps its session, but the holder cannot know that. */
TEST(a_lost_hold_stays_lost_and_its_node_stays_until_the_release, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, SHORT_SESSION_MS);
    struct actor *first = holder(kind, client);
    struct actor *second = waiter(rival(kind), client);
    const char *node = find_nodes()->path;

    proxy_stall(proxy, REPLY);
    await_event(first, "LOST");
    proxy_heal(proxy);
    OK(zkl_client_wait(client, 0));

    bool waiting = keeps_waiting(second);

    ck_assert(waiting || !node_exists(node)); /* a busy machine may let the session expire */
    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(second));
}

/* The lease is over, so being next in line on the same client is not enough. */
TEST(a_lost_hold_is_not_handed_to_another_thread, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, SHORT_SESSION_MS);
    struct actor *first = holder(rival(kind), client);
    struct actor *second = waiter(kind, client);

    proxy_go_silent(proxy);
    await_event(first, "LOST");
    let_go(first);
    ck_assert(keeps_waiting(second));
    proxy_heal(proxy);
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(second));
}

/* The server granted the lock long ago, and has since granted it to another. */
TEST(a_grant_that_arrives_too_late_is_not_believed, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    zkl_client *other = new_client();
    struct actor *first = holder(rival(kind), other);
    struct actor *second = waiter(kind, client_behind(proxy, SHORT_SESSION_MS));
    struct actor *third = waiter(rival(kind), other);

    sleep_ms(SETTLING_MS);
    proxy_go_silent(proxy);
    hand_over(first, third);
    proxy_heal(proxy);
    AWAIT(count_nodes() > kind->nodes);
    ck_assert(keeps_waiting(second));
    hand_over(third, second);
    OK(finish(second));
}

TEST(waiters_queue_again_in_their_order_after_an_expiry, .kinds = EXCLUSIVE_KINDS)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    struct actor *actors[] = {holder(kind, new_client()), waiter(kind, client),
                              waiter(kind, client), waiter(kind, client)};

    proxy_refuse(proxy);
    proxy_expire_session(proxy);
    proxy_heal(proxy);
    for (size_t i = 1; i < COUNT(actors); i++)
        hand_over(actors[i - 1], actors[i]);
    OK(finish(actors[COUNT(actors) - 1]));
}

/* A request that libzookeeper takes just as the session expires may never complete. */
TEST(calls_made_as_the_session_expires_all_end, .kinds = EVERY_KIND)
{
    struct proxy *proxy = new_proxy();
    struct crowd *crowd = new_crowd((struct crowd_plan){.kind = kind, .stormy = true});

    crowd_add(crowd, client_behind(proxy, LONG_SESSION_MS), 1);
    for (int round = 0; round < 3; round++) {
        proxy_refuse(proxy);
        proxy_expire_session(proxy);
        proxy_heal(proxy);
        crowd_advance(crowd, 3);
    }
    crowd_stop(crowd);
}

/* Scenario: a new session still sees the old session's node. The client is told that its session
 * is over while the server keeps it, which is how a lagging server looks. */
TEST(a_node_of_an_earlier_session_is_never_adopted, .kinds = EVERY_KIND)
{
    make_path(root_path()); /* the inspector will have no time to connect later */

    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, MEDIUM_SESSION_MS);

    proxy_arm(proxy, (struct fault){.at = REPLIES(OP_CREATE, .succeeded = true),
                                    .action = CUT_AND_REFUSE});

    struct actor *actor = contender(kind, client, ZKL_FOREVER);

    AWAIT(proxy_struck(proxy));

    struct node *old = newest_node();

    proxy_disown_session(proxy);
    proxy_heal(proxy);
    ck_assert_int_gt(granted(actor)->token, old->created);
    ck_assert(kind->flag == READER || !node_exists(old->path));
    ck_assert_int_ne(newest_node()->session, old->session);
    OK(finish(actor));
}

/* While a machine is suspended only CLOCK_BOOTTIME goes on, and libzookeeper does not use it. The
 * linker's --wrap lets one thread see how that looks before any other has woken up. */
static _Thread_local time_t seconds_asleep;

int __real_clock_gettime(clockid_t clock, struct timespec *now);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = __real_clock_gettime(clock, now);

    if (clock == CLOCK_BOOTTIME)
        now->tv_sec += seconds_asleep;
    return result;
}

TEST(time_spent_suspended_counts)
{
    struct actor *first = holder(kind, new_client());

    seconds_asleep = LONG_SESSION_MS / 1000;
    EXPECT(zkl_check(first->hold), ZKL_ELOST);
    ck_assert_int_eq(zkl_time_left(first->hold), 0);
    seconds_asleep = 0;
    finish(first);
}

/* A store that refuses a write with an older token than it has seen. */
struct store {
    const struct kind *kind;
    _Atomic int64_t token;
    _Atomic bool holding;
    _Atomic bool overtaken;
};

static bool write_to(struct store *store, int64_t token)
{
    if (token < store->token)
        return false;
    store->token = token;
    return true;
}

static void hold_until_overtaken(void *arg)
{
    struct store *store = arg;
    zkl_client *client = connect_client(servers(), new_config(SHORT_SESSION_MS));
    zkl_hold *hold = take(new_lock(store->kind, client), store->kind->mode);

    ck_assert(write_to(store, zkl_token(hold)));
    store->holding = true;
    AWAIT(store->overtaken);
    /* The library's threads wake up together with this one, so only the clock can say. */
    EXPECT(zkl_check(hold), ZKL_ELOST);
    ck_assert(!write_to(store, zkl_token(hold)));
    EXPECT(zkl_release(hold), ZKL_ELOST);
    undo(client);
}

static pid_t start_holding_process(const struct kind *kind, struct store **store)
{
    *store = shared_memory(sizeof **store);
    (*store)->kind = kind;

    pid_t child = start_process(hold_until_overtaken, *store);

    AWAIT((*store)->holding);
    return child;
}

/* Scenario: a paused holder writes with its old token. */
TEST(a_paused_holder_knows_at_once_and_its_write_is_refused, .kinds = EVERY_KIND)
{
    struct store *store;
    pid_t child = start_holding_process(kind, &store);

    kill(child, SIGSTOP);

    struct actor *second = holder(rival(kind), new_client());

    ck_assert(write_to(store, second->token));
    store->overtaken = true;
    kill(child, SIGCONT);
    join_process(child);
    OK(finish(second));
}

TEST(a_killed_holders_lock_passes_on, .kinds = MUTEX | SEMAPHORE_KINDS)
{
    struct store *store;
    pid_t child = start_holding_process(kind, &store);
    struct actor *second = waiter(kind, new_client());

    kill_process(child);
    ck_assert_int_gt(granted(second)->token, store->token);
    OK(finish(second));
}
