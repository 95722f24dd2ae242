/* Plays a scene again and again, with a fault at its first frame, then at its second, and so on,
 * until the scene is over before the fault strikes. */
#include "support.h"

struct stage {
    const struct kind *kind;
    zkl_client *client; /* behind the proxy */
    zkl_client *other;
};

static void sweep(const struct kind *kind, void (*scene)(const struct stage *), struct fault fault)
{
    struct proxy *proxy = new_proxy();
    struct stage stage = {kind, client_behind(proxy, LONG_SESSION_MS), new_client()};

    for (bool struck = true; struck; fault.skip++) {
        if (tracing())
            report("the fault comes after %u frames", fault.skip);
        proxy_arm(proxy, fault);
        scene(&stage);
        AWAIT(count_nodes() == 0);
        struck = proxy_disarm(proxy);
    }
    ck_assert_uint_gt(fault.skip, 1);
    ck_assert_uint_eq(zkl_client_count(stage.client, ZKL_COUNT_LOSSES), 0);
}

static void sweep_every_way(const struct kind *kind, void (*scene)(const struct stage *))
{
    sweep(kind, scene, (struct fault){.at = REQUESTS(OP_WORK), .action = CUT});
    sweep(kind, scene, (struct fault){.at = REPLIES(OP_WORK), .action = CUT});
    sweep(kind, scene,
          (struct fault){.at = REQUESTS(OP_CREATE | OP_DELETE | OP_SET), .action = COMMIT_LATE});

    /* A throttled lease may lose its place, for which lost_frames.c has a test of its own. */
    unsigned throttled = kind->flag == SEMAPHORE ? OP_WORK & ~OP_CREATE : OP_WORK;

    sweep(kind, scene,
          (struct fault){.at = REQUESTS(throttled), .action = FAIL, .error = WIRE_THROTTLED});
}

static void take_a_new_path(const struct stage *stage)
{
    delete_tree(root_path());

    struct actor *first = holder(stage->kind, stage->client);

    EXPECT(try_from(rival(stage->kind), stage->other), ZKL_EBUSY);
    OK(finish(first));
    OK(try_from(rival(stage->kind), stage->other));
}

TEST(an_acquire_on_a_new_path, .kinds = EVERY_KIND)
{
    sweep_every_way(kind, take_a_new_path);
}

static void wait_and_hand_on(const struct stage *stage)
{
    struct actor *first = holder(rival(stage->kind), stage->other);
    struct actor *second = waiter(stage->kind, stage->client);
    struct actor *third = waiter(rival(stage->kind), stage->client);
    struct actor *fourth = waiter(rival(stage->kind), stage->other);

    hand_over(first, second);
    hand_over(second, third);
    hand_over(third, fourth);
    OK(finish(fourth));
}

TEST(a_wait_and_two_handovers, .kinds = EVERY_KIND)
{
    sweep_every_way(kind, wait_and_hand_on);
}

static void wait_and_give_up(const struct stage *stage)
{
    struct actor *first = holder(rival(stage->kind), stage->other);

    dismiss(waiter(stage->kind, stage->client));
    AWAIT(count_nodes() == stage->kind->nodes);
    OK(finish(first));
}

TEST(a_cancelled_wait, .kinds = MUTEX | SEMAPHORE_KINDS)
{
    sweep_every_way(kind, wait_and_give_up);
}

static void downgrade_between_others(const struct stage *stage)
{
    zkl_hold *hold = take(new_lock(stage->kind, stage->client), ZKL_EXCLUSIVE);
    struct actor *reader = waiter(kind_of(READER), stage->other);
    struct actor *writer = waiter(stage->kind, stage->other);

    OK(zkl_downgrade(hold));
    OK(finish(reader));
    sleep_ms(20);
    ck_assert(!writer->answered);
    OK(zkl_release(hold));
    OK(finish(writer));
}

TEST(a_downgrade, .kinds = WRITER)
{
    sweep_every_way(kind, downgrade_between_others);
}

static void downgrade_and_release_at_once(const struct stage *stage)
{
    zkl_hold *hold = take(new_lock(stage->kind, stage->client), ZKL_EXCLUSIVE);

    OK(zkl_downgrade(hold));
    OK(zkl_release(hold));
    ck_assert_uint_eq(count_nodes(), 0);
}

TEST(a_release_right_behind_a_downgrade, .kinds = WRITER)
{
    sweep_every_way(kind, downgrade_and_release_at_once);
}

/* Faults at random frames, on every client at once. */
static void storm(struct crowd_plan plan)
{
    struct proxy *proxies[] = {new_proxy(), new_proxy()};
    struct crowd *crowd = new_crowd(plan);
    uint64_t random = plan.kind->flag;

    for (size_t i = 0; i < COUNT(proxies); i++)
        crowd_add(crowd, client_behind(proxies[i], LONG_SESSION_MS), 3);
    for (int round = 0; round < 10; round++) {
        for (size_t i = 0; i < COUNT(proxies); i++) {
            struct fault faults[] = {
                {.at = FRAMES(OP_WORK), .action = CUT},
                {.at = REPLIES(OP_WRITES), .action = CUT},
                {.at = REQUESTS(OP_CREATE | OP_DELETE), .action = COMMIT_LATE},
                {.at = REQUESTS(OP_WORK), .action = FAIL, .error = WIRE_THROTTLED},
            };
            struct fault fault = faults[draw(&random, COUNT(faults))];

            fault.skip = draw(&random, 12);
            proxy_arm(proxies[i], fault);
        }
        AWAIT(proxy_struck(proxies[0]) && proxy_struck(proxies[1]));
    }
    crowd_advance(crowd, 2);
    ck_assert_uint_eq(crowd_stop(crowd), 0);
}

TEST(a_crowd_in_a_storm_loses_no_hold, .kinds = EVERY_KIND & ~(ELECTION | STRIPE), .heavy = true)
{
    storm((struct crowd_plan){.kind = kind, .impatient = true, .stormy = true});
}

TEST(a_crowd_in_a_storm_shares_permits, .kinds = SEMAPHORE | KAZOO_SEMAPHORE, .heavy = true)
{
    storm((struct crowd_plan){.kind = kind, .permits = 3, .impatient = true, .stormy = true});
}
