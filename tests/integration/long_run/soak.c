/* Nothing grows. `make check-soak` runs these at full length, on a server of their own each. */
#include "support.h"

#include <stdio.h>

/* glibc counts what its threads' caches hold as memory in use. */
#define SOAKING .seconds = 3600, .setting = "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"

enum { STAGES = 4, WARM_UP_LIMIT = 10000, HEAP_SLACK = 24 * 1024 };

static bool at_full_length(void)
{
    return getenv("ZKLOCK_TEST_SOAK") != NULL;
}

struct footprint {
    size_t heap;
    size_t descriptors;
    size_t threads;
    size_t watches;
};

static struct footprint measure(void)
{
    /* Only a server of our own can say how many watches of every sort the test has left. */
    size_t watches = at_full_length() ? (size_t)server_metric("zk_watch_count") : count_watches();

    return (struct footprint){heap_bytes(), count_descriptors(), count_threads(), watches};
}

static bool is_within(struct footprint now, struct footprint first)
{
    return now.heap <= first.heap + HEAP_SLACK && now.descriptors <= first.descriptors &&
           now.threads <= first.threads && now.watches <= first.watches;
}

static const char *describe(struct footprint footprint)
{
    return text("%zu bytes of heap, %zu descriptors, %zu threads, %zu watches", footprint.heap,
                footprint.descriptors, footprint.threads, footprint.watches);
}

/* A client that is still connecting or setting its watches uses less than it will. */
static struct footprint measure_at_rest(void)
{
    struct footprint later = measure();
    struct footprint earlier;

    do {
        earlier = later;
        sleep_ms(SETTLING_MS);
        later = measure();
    } while (!is_within(later, earlier) || !is_within(earlier, later));
    return later;
}

/* Runs `work` in stages. After each, the footprint must return to what it was after a warm-up. */
static void expect_flat(void (*work)(size_t count, void *arg), void *arg, size_t count)
{
    work(count / STAGES < WARM_UP_LIMIT ? count / STAGES : WARM_UP_LIMIT, arg);
    sleep_ms(SETTLING_MS);

    struct footprint first = measure_at_rest();

    if (at_full_length())
        report("     %s: warm, %s", test_name(), describe(first));
    for (size_t stage = 1; stage <= STAGES; stage++) {
        work(count / STAGES, arg);
        for (int64_t since = now_ms(); !is_within(measure(), first);)
            ck_assert_msg(keep_waiting(since), "%s grew to %s", describe(first),
                          describe(measure()));
        if (at_full_length())
            report("     %s: after %zu, %s", test_name(), stage * (count / STAGES),
                   describe(measure()));
    }
}

static void set_up(void)
{
    if (at_full_length())
        use_own_server();
}

/* Threads on two clients that each do one thing over and over. */
struct team {
    void (*turn)(const struct kind *kind, zkl_client *client, uint64_t *random);
    const struct kind *kind;
    zkl_client *clients[2];
    size_t threads;
    size_t turns; /* for each thread */
    _Atomic unsigned shifts;
};

static void *work_a_shift(void *arg)
{
    struct team *team = arg;
    uint64_t random = team->shifts++;
    zkl_client *client = team->clients[random % 2];

    for (size_t i = 0; i < team->turns; i++)
        team->turn(team->kind, client, &random);
    return NULL;
}

static void work_in_shifts(size_t count, void *arg)
{
    struct team *team = arg;
    pthread_t threads[team->threads];

    team->turns = count / team->threads;
    for (size_t i = 0; i < team->threads; i++)
        threads[i] = start_thread(work_a_shift, team);
    for (size_t i = 0; i < team->threads; i++)
        join_thread(threads[i]);
}

/* Uses none of the fixture's memory, which would grow. */
static int cycle_at(const struct kind *kind, zkl_client *client, const char *name, unsigned key,
                    int64_t timeout_ms)
{
    char path[ZKL_MAX_PATH];
    zkl_lock *lock;

    snprintf(path, sizeof path, "%s/%s%.0u", root_path(), name, key);

    int result = kind->make(client, path, &lock);

    if (result == ZKL_OK)
        result = cycle(lock, kind->mode, timeout_ms);
    zkl_lock_free(lock);
    return result;
}

static void take_any_lock(const struct kind *kind, zkl_client *client, uint64_t *random)
{
    static _Atomic unsigned keys;

    /* The server's share of the work is smallest for a mutex, so most are that. */
    kind = kind_of(draw(random, 2) ? MUTEX : 1U << draw(random, __builtin_popcount(EVERY_KIND)));

    unsigned key = kind->flag == MUTEX && draw(random, 10) == 0 ? ++keys : 0;
    int result = cycle_at(kind, client, rival(kind)->name, key, ZKL_FOREVER);

    if (result != ZKL_OK)
        OK(result);
}

TEST(cycles, .heavy = true, SOAKING)
{
    set_up();

    struct team team = {.turn = take_any_lock,
                        .clients = {new_client(), new_client()},
                        .threads = at_full_length() ? 250 : 25};

    expect_flat(work_in_shifts, &team, at_full_length() ? 1000000 : 2000);
}

struct flaky {
    struct proxy *proxy;
    zkl_client *client;
    zkl_lock *probe;
};

static void reconnect(size_t count, void *arg)
{
    struct flaky *flaky = arg;

    for (size_t i = 0; i < count; i++) {
        uint64_t before = zkl_client_count(flaky->client, ZKL_COUNT_RECONNECTS);

        proxy_cut(flaky->proxy);
        OK(cycle(flaky->probe, ZKL_EXCLUSIVE, PATIENCE_MS));
        ck_assert_uint_gt(zkl_client_count(flaky->client, ZKL_COUNT_RECONNECTS), before);
    }
    proxy_forget(flaky->proxy);
}

TEST(reconnects, SOAKING)
{
    set_up();

    struct flaky flaky = {.proxy = new_proxy()};

    flaky.client = client_behind(flaky.proxy, LONG_SESSION_MS);
    flaky.probe = new_lock_at(kind, flaky.client, text("%s/probe", root_path()));

    zkl_hold *first = take(new_lock(kind, flaky.client), kind->mode); /* a journal would grow */
    struct actor *second = waiter(kind, new_client());
    struct actor *third = waiter(kind, flaky.client);

    expect_flat(reconnect, &flaky, at_full_length() ? 1000 : 20);
    OK(zkl_release(first));
    granted(second);
    hand_over(second, third);
    OK(finish(third));
}

static void time_out(const struct kind *kind, zkl_client *client, uint64_t *random)
{
    int result = cycle_at(kind, client, "lock", 0, 1 + draw(random, 8));

    if (result != ZKL_EUNAVAILABLE)
        EXPECT(result, ZKL_EBUSY);
}

/* Scenario: 10,000 short timeouts, in which predecessors come and go. */
TEST(timeouts, .kinds = MUTEX | SEMAPHORE | KAZOO_SEMAPHORE, .heavy = true, SOAKING)
{
    set_up();

    struct actor *first = holder(kind, new_client());
    struct team team = {
        .turn = time_out, .kind = kind, .clients = {new_client(), new_client()}, .threads = 25};

    expect_flat(work_in_shifts, &team, at_full_length() ? 10000 : 500);
    AWAIT(count_nodes() == kind->nodes);
    OK(finish(first));
}

/* Scenario: many one-off keys. kazoo's dialect needs parents that stay. */
TEST(one_off_keys_are_reclaimed, .kinds = EVERY_KIND & ~KAZOO_SEMAPHORE)
{
    zkl_client *client = new_client();

    for (unsigned key = 1; key <= 5; key++)
        OK(cycle_at(kind, client, "order-", key, 0));
    if (getenv("ZKLOCK_TEST_SERVERS"))
        report("skip %s: a stock server takes a minute for each level", test_name());
    else
        AWAIT(!node_exists(root_path()));
}
