/* What the library must not do to the process that it lives in. The runner checks for output. */
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <zookeeper/zookeeper.h>

enum { MAX_KNOWN = 64 };

/* From zookeeper_log.h, which needs its own folder on the include path. */
extern ZooLogLevel logLevel;

/* What was there before the library came. */
struct known {
    int numbers[MAX_KNOWN];
    size_t count;
    size_t strangers;
};

static void learn(int number, void *arg)
{
    struct known *known = arg;

    ck_assert_uint_lt(known->count, MAX_KNOWN);
    known->numbers[known->count++] = number;
}

static bool is_new(struct known *known, int number)
{
    for (size_t i = 0; i < known->count; i++)
        if (known->numbers[i] == number)
            return false;
    known->strangers++;
    return true;
}

/* A client that has connected twice, so that the second handle is looked at as well. */
static zkl_client *reconnected_client(struct proxy *proxy, zkl_config *config)
{
    zkl_client *client = connect_client(proxy_address(proxy), config);

    proxy_cut(proxy);
    OK(cycle(new_lock(kind_of(MUTEX), client), ZKL_EXCLUSIVE, PATIENCE_MS));
    return client;
}

static void expect_blocked_signals(int thread, void *known)
{
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGPIPE, SIGALRM, SIGTERM, SIGCHLD};
    FILE *status = is_new(known, thread) ? fopen(text("/proc/%d/status", thread), "re") : NULL;
    char line[256];

    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "SigBlk:", 7) != 0)
            continue;
        for (size_t i = 0; i < COUNT(signals); i++)
            ck_assert_msg(strtoull(line + 7, NULL, 16) >> (signals[i] - 1) & 1,
                          "a thread takes signal %d", signals[i]);
    }
    if (status)
        fclose(status);
}

TEST(library_threads_block_signals_and_the_callers_do_not)
{
    struct proxy *proxy = new_proxy();
    struct known known = {0};
    sigset_t mask;

    visit_threads(learn, &known);
    reconnected_client(proxy, new_config(LONG_SESSION_MS));
    visit_threads(expect_blocked_signals, &known);
    ck_assert_uint_gt(known.strangers, 0);
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    ck_assert(!sigismember(&mask, SIGTERM));
}

TEST(signal_handlers_and_libzookeepers_log_level_stay_as_they_are)
{
    ZooLogLevel level = logLevel;
    struct sigaction before[SIGSYS];
    struct sigaction after;

    for (int signal = 1; signal < SIGSYS; signal++)
        sigaction(signal, NULL, &before[signal]);
    reconnected_client(new_proxy(), new_config(LONG_SESSION_MS));
    for (int signal = 1; signal < SIGSYS; signal++) {
        sigaction(signal, NULL, &after);
        ck_assert_msg(after.sa_handler == before[signal].sa_handler, "signal %d changed", signal);
    }
    ck_assert_int_eq(logLevel, level);
}

static void interrupt(int signal)
{
    (void)signal;
}

TEST(a_signal_does_not_end_a_wait)
{
    struct actor *first = holder(kind, new_client());
    struct actor *second = waiter(kind, new_client());

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    pthread_kill(second->thread, SIGUSR1);
    ck_assert(keeps_waiting(second));
    hand_over(first, second);
    OK(finish(second));
}

static void count_inheritable(int descriptor, void *count)
{
    *(size_t *)count += fcntl(descriptor, F_GETFD) == 0;
}

static size_t inheritable_descriptors(void)
{
    size_t count = 0;

    visit_descriptors(count_inheritable, &count);
    return count;
}

TEST(descriptors_are_closed_on_exec_and_the_programs_stay_open)
{
    struct proxy *proxy = new_proxy();
    zkl_config *config = new_config(LONG_SESSION_MS);
    int ours = dial(server_address(0));
    int ends[2];

    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(fcntl(ours, F_SETFD, 0), 0);

    size_t before = inheritable_descriptors();

    zkl_config_use_dispatch(config);
    connect_client(servers(), config);
    ck_assert_uint_eq(inheritable_descriptors(), before);
    reconnected_client(proxy, new_config(LONG_SESSION_MS));
    AWAIT(inheritable_descriptors() <= before); /* the old handle may be on its way out */
    ck_assert_uint_eq(inheritable_descriptors(), before);
    close(ours);
    close(ends[0]);
    close(ends[1]);
}

struct inheritance {
    const struct kind *kind;
    zkl_client *client;
    zkl_lock *lock;
    zkl_hold *hold;
};

static void use_the_parents_handles(void *arg)
{
    struct inheritance *from = arg;
    zkl_lock *lock;

    EXPECT(zkl_check(from->hold), ZKL_EMISUSE);
    ck_assert_int_eq(zkl_time_left(from->hold), 0);
    ck_assert(!zkl_lock_held(from->lock));
    EXPECT(cycle(from->lock, from->kind->mode, 0), ZKL_EMISUSE);
    EXPECT(zkl_release(from->hold), ZKL_EMISUSE);
    EXPECT(zkl_release_async(from->hold, NULL, NULL), ZKL_EMISUSE);
    EXPECT(zkl_client_wait(from->client, 1), ZKL_EMISUSE);
    EXPECT(zkl_mutex_new(from->client, "/a", &lock), ZKL_EMISUSE);
    /* As an atexit() handler would. */
    zkl_lock_cancel(from->lock);
    zkl_lock_free(from->lock);
    zkl_client_close(from->client);
}

static void run_in_a_child(const struct kind *kind, void (*run)(void *inheritance))
{
    struct inheritance inheritance = {.kind = kind, .client = new_client()};

    inheritance.lock = new_lock(kind, inheritance.client);
    inheritance.hold = take(inheritance.lock, kind->mode);
    join_process(start_process(run, &inheritance));
    EXPECT(try_from(rival(kind), inheritance.client), ZKL_EBUSY);
    OK(zkl_release(inheritance.hold));
    ck_assert_uint_eq(zkl_client_count(inheritance.client, ZKL_COUNT_RECONNECTS), 0);
}

TEST(a_child_cannot_use_or_harm_its_parents_hold, .kinds = EVERY_KIND)
{
    run_in_a_child(kind, use_the_parents_handles);
}

static void open_a_client_of_its_own(void *arg)
{
    const struct kind *kind = ((struct inheritance *)arg)->kind;
    zkl_client *client = new_client();

    EXPECT(cycle(new_lock(kind, client), kind->mode, 0), ZKL_EBUSY);
    undo(client);
}

TEST(a_child_opens_a_client_of_its_own, .kinds = REENTRANT)
{
    if (is_sanitized())
        report("skip %s: sanitizers do not support threads after such a fork", test_name());
    else
        run_in_a_child(kind, open_a_client_of_its_own);
}

/* Returns the limit to put back. */
static struct rlimit leave_descriptors(rlim_t spare)
{
    struct rlimit usual;
    int lowest_free = dup(STDOUT_FILENO);

    close(lowest_free);
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &usual), 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){lowest_free + spare, usual.rlim_max});
    return usual;
}

TEST(running_out_of_descriptors_is_an_error_that_passes)
{
    for (rlim_t spare = 0; spare < 5; spare++) {
        zkl_config *config = new_config(LONG_SESSION_MS);
        zkl_client *client;

        zkl_config_use_dispatch(config);

        struct rlimit usual = leave_descriptors(spare);
        int result = zkl_client_open(servers(), config, &client);

        sleep_ms(100);
        setrlimit(RLIMIT_NOFILE, &usual);
        EXPECT(result == ZKL_OK ? zkl_client_wait(client, 0) : result,
               result == ZKL_OK ? ZKL_OK : ZKL_ENOMEM);
        zkl_client_close(client);
        zkl_config_free(config);
    }
}

TEST(a_silent_server_is_left_with_no_descriptor_to_spare)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, SHORT_SESSION_MS);
    struct actor *first = holder(kind, client);

    proxy_go_silent(proxy);

    struct rlimit usual = leave_descriptors(0);

    AWAIT(proxy_links(proxy) == 0 || proxy_connections(proxy) > 1);
    undo(client);
    setrlimit(RLIMIT_NOFILE, &usual);
    EXPECT(finish(first), ZKL_ELOST);
}

/* Returns the size that new threads' stacks had before. */
static size_t set_stack_size(size_t size)
{
    pthread_attr_t attributes;
    size_t before;

    pthread_getattr_default_np(&attributes);
    pthread_attr_getstacksize(&attributes, &before);
    pthread_attr_setstacksize(&attributes, size);
    ck_assert_int_eq(pthread_setattr_default_np(&attributes), 0);
    pthread_attr_destroy(&attributes);
    return before;
}

/* libzookeeper aborts if it cannot start its threads, and no thread can have such a stack. */
TEST(running_out_of_threads_is_an_outage_that_passes)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = client_behind(proxy, LONG_SESSION_MS);
    zkl_lock *lock = new_lock(kind, client);
    size_t usual = set_stack_size(SIZE_MAX / 4);

    proxy_cut(proxy);
    EXPECT(cycle(lock, kind->mode, 1000), ZKL_EUNAVAILABLE);
    set_stack_size(usual);
    OK(cycle(lock, kind->mode, PATIENCE_MS));
}

TEST(closing_at_any_stage_of_connecting_leaves_nothing)
{
    struct proxy *silent = new_proxy();
    const char *addresses[] = {servers(), dead_address(), proxy_address(silent), "unknown.test"};

    proxy_go_silent(silent);
    for (size_t i = 0; i < COUNT(addresses); i++) {
        for (unsigned delay_us = 0; delay_us < 30000; delay_us += 200 + 3 * delay_us) {
            zkl_client *client = open_client(addresses[i], NULL);
            int64_t began = now_ms();

            usleep(delay_us);
            undo(client);
            ck_assert_int_lt(now_ms() - began, PATIENCE_MS / 2);
        }
    }
}
