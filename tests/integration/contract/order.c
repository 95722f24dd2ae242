/* Grants follow the queue, and tokens rise. */
#include "support.h"

/* Queues one contender for each letter, which names its client, and passes the lock down. */
static void pass_down(const struct kind *kind, zkl_client **clients, const char *letters,
                      int64_t hold_ms)
{
    size_t count = strlen(letters);
    struct actor *actors[count];

    actors[0] = holder(kind, clients[letters[0] - 'a']);
    for (size_t i = 1; i < count; i++)
        actors[i] = waiter(kind, clients[letters[i] - 'a']);
    for (size_t i = 1; i < count; i++) {
        sleep_ms(hold_ms);
        hand_over(actors[i - 1], actors[i]);
    }
    OK(finish(actors[count - 1]));
}

TEST(grants_follow_the_queue_across_threads_and_clients, .kinds = EXCLUSIVE_KINDS)
{
    zkl_client *clients[] = {new_client(), new_client(), new_client()};

    pass_down(kind, clients, "aabaacbbca", 0);
    pass_down(kind, clients, "abaacb", SETTLING_MS);
}

TEST(a_waiter_that_leaves_admits_nobody, .kinds = EVERY_KIND)
{
    zkl_client *clients[] = {new_client(), new_client(), new_client()};
    const char *layouts[] = {"abc", "abb", "aab", "aba", "aaa"};

    for (size_t i = 0; i < COUNT(layouts); i++) {
        struct actor *first = holder(rival(kind), clients[layouts[i][0] - 'a']);
        struct actor *second = waiter(rival(kind), clients[layouts[i][1] - 'a']);
        struct actor *third = waiter(kind, clients[layouts[i][2] - 'a']);

        dismiss(second);
        ck_assert_msg(keeps_waiting(third), "admitted among the clients %s", layouts[i]);
        hand_over(first, third);
        OK(finish(third));
    }
}

TEST(a_holder_that_comes_back_goes_to_the_end, .kinds = EXCLUSIVE_KINDS)
{
    zkl_lock *lock = new_lock(kind, new_client());
    zkl_hold *hold = take(lock, kind->mode);
    struct actor *second = waiter(kind, new_client());

    OK(zkl_release_async(hold, NULL, NULL));
    EXPECT(cycle(lock, kind->mode, 0), ZKL_EBUSY);
    OK(finish(second));
}

TEST(tokens_rise_after_the_path_is_made_again, .kinds = EXCLUSIVE_KINDS)
{
    zkl_client *client = new_client();
    int64_t last = 0;

    for (int i = 0; i < 4; i++) {
        struct actor *actor = holder(kind, client);

        ck_assert_int_gt(actor->token, last);
        last = actor->token;
        OK(finish(actor));
        delete_tree(root_path());
    }
}

/* Sequence numbers start again with the parent, so two nodes of one client can look like
 * neighbours. A handover between them takes that on trust, and must then find out. */
TEST(a_handover_across_a_deleted_parent_does_not_stand, .kinds = EXCLUSIVE_KINDS)
{
    zkl_client *client = new_client();
    zkl_client *other = new_client();
    struct actor *old = holder(kind, client);

    delete_tree(root_path());

    struct actor *usurper = holder(kind, other);
    struct actor *next = waiter(kind, client);

    finish(old);
    if (keeps_waiting(next) && zkl_client_count(client, ZKL_COUNT_WAITERS) == 1) {
        hand_over(usurper, next);
        OK(finish(next));
    } else {
        await_event(next, "LOST");
        EXPECT(finish(next), ZKL_ELOST);
        OK(finish(usurper));
    }
}

TEST(a_crowd_takes_turns, .kinds = EVERY_KIND, .heavy = true)
{
    struct crowd *crowd = new_crowd((struct crowd_plan){.kind = kind, .impatient = true});

    for (int i = 0; i < 3; i++)
        crowd_add(crowd, new_client(), 3);
    crowd_advance(crowd, 10);
    ck_assert_uint_eq(crowd_stop(crowd), 0);
}

enum { PROCESSES = 3, THREADS = 4, ROUNDS = 10 };

/* Atomic only so that ThreadSanitizer, which cannot see a lock in ZooKeeper, stays quiet. */
struct ledger {
    const struct kind *kind;
    _Atomic int count;
    _Atomic int64_t token;
};

static struct ledger *ledger;

static void *count_up(void *lock)
{
    for (int i = 0; i < ROUNDS; i++) {
        zkl_hold *hold;

        OK(zkl_acquire(lock, ZKL_FOREVER, &hold));

        int count = ledger->count;

        ck_assert_int_gt(zkl_token(hold), ledger->token);
        ledger->token = zkl_token(hold);
        usleep(200);
        ledger->count = count + 1;
        OK(zkl_release(hold));
    }
    return NULL;
}

static void count_in_threads(void *unused)
{
    zkl_client *client = new_client();
    zkl_lock *lock = new_lock(ledger->kind, client);
    pthread_t threads[THREADS];

    (void)unused;
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(count_up, lock);
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    undo(lock);
    undo(client);
}

TEST(processes_with_threads_lose_no_update, .kinds = EXCLUSIVE_KINDS, .heavy = true)
{
    pid_t children[PROCESSES];

    ledger = shared_memory(sizeof *ledger);
    ledger->kind = kind;
    for (size_t i = 0; i < PROCESSES; i++)
        children[i] = start_process(count_in_threads, NULL);
    for (size_t i = 0; i < PROCESSES; i++)
        join_process(children[i]);
    ck_assert_int_eq(ledger->count, (intmax_t)PROCESSES * THREADS * ROUNDS);
}
