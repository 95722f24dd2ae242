/* A request or its reply is lost, late or refused. */
#include "support.h"

struct scene {
    const struct kind *kind;
    struct proxy *proxy;
    zkl_client *client; /* behind the proxy */
    zkl_client *other;
};

static struct scene new_scene(const struct kind *kind)
{
    struct proxy *proxy = new_proxy();

    return (struct scene){kind, proxy, client_behind(proxy, LONG_SESSION_MS), new_client()};
}

/* The last node that an acquire makes: for a semaphore the lease, for a set the second member's. */
static struct pattern final_create(const struct kind *kind, enum direction direction)
{
    struct pattern pattern = {direction, OP_CREATE, .succeeded = direction == REPLY};

    if (kind->flag & (SEMAPHORE | WEIGHTED))
        pattern.path = "/leases/";
    if (kind->flag & (KAZOO_SEMAPHORE | LOCK_SET))
        pattern.path = kind->flag == LOCK_SET ? "/lock-too/" : "/lock/";
    return pattern;
}

/* Makes the parents, and keeps them from being reaped, so that the next create succeeds. */
static void prepare_parents(const struct scene *scene)
{
    const struct kind *kind = scene->kind;

    if (kind->flag & (SEMAPHORE | WEIGHTED)) {
        make_path(text("%s/locks", main_path()));
        make_path(text("%s/leases", main_path()));
    } else if (kind->flag == STRIPE) {
        make_path(text("%s/stripe-%u", main_path(), zkl_stripe_index(16, "key", 3)));
    } else if (kind->flag != KAZOO_SEMAPHORE) {
        make_path(main_path());
        make_path(text("%s-too", main_path()));
    }
    OK(try_from(kind, scene->client));
}

static void expect_one_hold(const struct scene *scene, struct actor *actor)
{
    granted(actor);
    ck_assert(proxy_struck(scene->proxy));
    AWAIT(count_nodes() == scene->kind->nodes);
    ck_assert_int_ge(actor->token, find_nodes()->created);
    ck_assert_int_le(actor->token, newest_node()->created);
    EXPECT(try_from(rival(scene->kind), scene->other), ZKL_EBUSY);
    OK(finish(actor));
}

/* Scenario: the create is applied and its reply is lost. */
TEST(a_node_whose_reply_was_lost_is_found_again, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);

    proxy_arm(scene.proxy,
              (struct fault){.at = final_create(kind, REPLY), .action = CUT_AND_REFUSE});

    struct actor *actor = contender(kind, scene.client, ZKL_FOREVER);

    AWAIT(proxy_struck(scene.proxy));

    const char *node = newest_node()->path;

    proxy_heal(scene.proxy);
    granted(actor);
    ck_assert(node_exists(node) || kind->flag & SEMAPHORE_KINDS);
    expect_one_hold(&scene, actor);
}

TEST(a_create_that_commits_after_the_reconnect_makes_one_node, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);

    prepare_parents(&scene);
    proxy_arm(scene.proxy,
              (struct fault){.at = final_create(kind, REQUEST), .action = COMMIT_LATE});
    expect_one_hold(&scene, contender(kind, scene.client, ZKL_FOREVER));
}

static void keep_place_once(const struct scene *scene, struct fault fault)
{
    const struct kind *kind = scene->kind;
    zkl_client *third = new_client();

    OK(try_from(kind, scene->client));

    struct actor *first = holder(kind, scene->other);
    struct actor *second = waiter(kind, third);
    struct actor *subject = waiter(kind, scene->client);
    struct actor *last = waiter(kind, scene->other);

    proxy_arm(scene->proxy, fault);
    hand_over(first, second);
    OK(finish(second));
    AWAIT(subject->answered || last->answered);
    ck_assert(subject->answered);
    hand_over(subject, last);
    OK(finish(last));
}

/* The fault strikes the create of a waiter's lease. */
static void expect_place_kept(const struct kind *kind, enum action action, int32_t error)
{
    struct scene scene = new_scene(kind);
    struct fault fault = {.at = final_create(kind, REQUEST), .action = action, .error = error};

    for (int round = 0; round < 3; round++)
        keep_place_once(&scene, fault);
}

TEST(a_lease_whose_create_was_lost_keeps_its_place, .kinds = SEMAPHORE_KINDS)
{
    expect_place_kept(kind, CUT, 0);
}

TEST(a_lease_whose_create_was_throttled_keeps_its_place, .kinds = SEMAPHORE_KINDS)
{
    expect_place_kept(kind, FAIL, WIRE_THROTTLED);
}

TEST(a_lease_whose_parent_was_reaped_keeps_its_place, .kinds = SEMAPHORE_KINDS)
{
    expect_place_kept(kind, FAIL, WIRE_NO_NODE);
}

/* Scenario: a cancel or a timeout while the create, or the clean-up, is in flight. */
static void give_up_during(const struct kind *kind, struct fault fault, bool by_timeout)
{
    struct scene scene = new_scene(kind);

    prepare_parents(&scene);
    proxy_arm(scene.proxy, fault);

    struct actor *actor = contender(kind, scene.client, by_timeout ? TIMED_WAIT_MS : ZKL_FOREVER);

    AWAIT(proxy_struck(scene.proxy));
    if (fault.action == COMMIT_LATE)
        proxy_refuse(scene.proxy);
    if (!by_timeout)
        zkl_lock_cancel(actor->lock);
    /* The client may be quicker to reconnect than the test is to refuse it. */
    if (finish(actor) != ZKL_OK || fault.action != COMMIT_LATE)
        EXPECT(actor->result, by_timeout ? ZKL_EUNAVAILABLE : ZKL_ECANCELED);
    proxy_arm(scene.proxy, (struct fault){.at = REQUESTS(OP_DELETE), .action = CUT});
    proxy_heal(scene.proxy);
    OK(finish(holder(rival(kind), scene.other)));
    OK(finish(holder(kind, scene.client)));
}

TEST(a_cancel_during_the_create_leaves_no_node, .kinds = EVERY_KIND)
{
    give_up_during(kind, (struct fault){.at = final_create(kind, REQUEST), .action = STALL}, false);
    give_up_during(kind, (struct fault){.at = final_create(kind, REPLY), .action = STALL}, false);
}

TEST(a_cancel_before_a_late_create_leaves_no_node, .kinds = EVERY_KIND)
{
    give_up_during(kind, (struct fault){.at = final_create(kind, REQUEST), .action = COMMIT_LATE},
                   false);
}

TEST(a_timeout_after_a_lost_reply_leaves_no_node, .kinds = EVERY_KIND)
{
    give_up_during(kind, (struct fault){.at = final_create(kind, REPLY), .action = CUT_AND_REFUSE},
                   true);
}

/* Scenario: a try fails and the connection drops before its delete. */
TEST(the_delete_after_a_failed_try_is_retried, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);
    struct actor *first = holder(rival(kind), scene.other);

    proxy_arm(scene.proxy, (struct fault){.at = REQUESTS(OP_DELETE), .action = CUT_AND_REFUSE});
    EXPECT(try_from(kind, scene.client), ZKL_EBUSY);
    AWAIT(proxy_struck(scene.proxy));
    ck_assert_uint_gt(count_nodes(), kind->nodes);
    proxy_heal(scene.proxy);
    AWAIT(count_nodes() == kind->nodes);
    OK(finish(first));
}

/* Scenario: a release's reply is lost and the lock is taken again. */
TEST(a_retried_delete_spares_the_next_hold, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);
    struct actor *first = holder(kind, scene.client);

    AWAIT(count_nodes() == kind->nodes && proxy_unanswered(scene.proxy) == 0);
    proxy_arm(scene.proxy, (struct fault){.at = REPLIES(OP_DELETE), .action = CUT_AND_REFUSE});
    let_go(first);
    AWAIT(proxy_struck(scene.proxy));
    /* With a new parent, the next node gets the old one's number. */
    delete_tree(root_path());

    struct actor *second = contender(kind, scene.client, ZKL_FOREVER);

    proxy_heal(scene.proxy);
    /* The test has deleted those nodes of a larger hold that the release had yet to reach. */
    ck_assert(finish(first) == ZKL_OK || (kind->nodes > 1 && first->release_result == ZKL_ELOST));
    sleep_ms(SETTLING_MS);
    expect_one_hold(&scene, second);
}

/* The first means "not applied, try again", and the second "outcome unknown". */
TEST(a_request_that_fails_for_the_moment_is_repeated, .kinds = EVERY_KIND)
{
    const int32_t errors[] = {WIRE_THROTTLED, WIRE_SYSTEM_ERROR};
    const unsigned operations[] = {OP_CREATE, OP_MAKE_PARENT, OP_LIST, OP_DELETE};
    struct scene scene = new_scene(kind);

    for (size_t i = 0; i < COUNT(errors) * COUNT(operations); i++) {
        delete_tree(root_path());
        proxy_arm(scene.proxy, (struct fault){.at = REQUESTS(operations[i / 2]),
                                              .action = FAIL,
                                              .error = errors[i % 2]});
        OK(finish(holder(kind, scene.client)));
        ck_assert(proxy_struck(scene.proxy));
        ck_assert_uint_eq(count_nodes(), 0);
    }
}

TEST(a_quota_refusal_is_a_limit, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);

    prepare_parents(&scene);
    proxy_arm(
        scene.proxy,
        (struct fault){.at = final_create(kind, REQUEST), .action = FAIL, .error = WIRE_QUOTA});
    EXPECT(cycle(new_lock(kind, scene.client), kind->mode, ZKL_FOREVER), ZKL_ELIMIT);
    EXPECT_TEXT(zkl_error_detail(), "quota");
}

/* The server reaps empty containers whenever it likes. */
TEST(parents_may_vanish_just_before_the_create, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);
    struct actor *actor = NULL;

    for (int round = 0; round < 3; round++) {
        proxy_arm(scene.proxy, (struct fault){.at = REQUESTS(OP_CREATE), .action = STALL});
        proxy_heal(scene.proxy);
        actor = actor ? actor : contender(kind, scene.client, ZKL_FOREVER);
        AWAIT(proxy_struck(scene.proxy));
        delete_tree(root_path());
    }
    proxy_heal(scene.proxy);
    expect_one_hold(&scene, actor);
}

/* Scenario: the predecessor goes between listing and watching. */
TEST(a_predecessor_that_is_already_gone_leaves_no_watch, .kinds = SINGLE_QUEUE_KINDS | LOCK_SET)
{
    struct scene scene = new_scene(kind);
    struct actor *first = holder(rival(kind), scene.other);
    struct pattern watching = REQUESTS(OP_GET | OP_EXISTS, find_nodes()->path, .watch = true);

    proxy_arm(scene.proxy, (struct fault){.at = watching, .action = STALL});

    struct actor *second = contender(kind, scene.client, ZKL_FOREVER);

    AWAIT(proxy_struck(scene.proxy));
    OK(finish(first));
    proxy_heal(scene.proxy);
    expect_one_hold(&scene, second);
}

/* The writer's deletion and its downgrade fold into one event, and the mark is out of date. */
TEST(a_mark_is_forgotten_with_the_connection, .kinds = WRITER)
{
    struct scene scene = new_scene(kind);
    zkl_hold *hold = take_marked(new_lock(kind, scene.other));
    const char *node = newest_node()->path;
    struct actor *second = waiter(kind, scene.client);

    sleep_ms(SETTLING_MS);
    proxy_refuse(scene.proxy);
    OK(zkl_downgrade(hold));
    AWAIT(!node_exists(node));
    proxy_heal(scene.proxy);
    OK(zkl_client_wait(scene.client, 0));
    ck_assert(keeps_waiting(second));
    OK(zkl_release(hold));
    OK(finish(second));
}

TEST(no_request_is_one_that_libzookeeper_gets_wrong, .kinds = EVERY_KIND)
{
    struct scene scene = new_scene(kind);
    struct actor *first = holder(rival(kind), scene.client);
    struct actor *second = waiter(kind, scene.client);

    proxy_cut(scene.proxy);
    hand_over(first, second);
    OK(finish(second));
    ck_assert_uint_gt(proxy_count(scene.proxy, FRAMES(OP_HANDSHAKE)), 2);
    ck_assert_uint_eq(proxy_count(scene.proxy, FRAMES(OP_MULTI)), 0);
    ck_assert_uint_eq(proxy_count(scene.proxy, FRAMES(OP_HANDSHAKE, .read_only = true)), 0);
}
