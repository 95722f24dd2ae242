#include "fixture.h"

#include "inspector.h"
#include "process.h"
#include "server.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <utlist.h>

struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*action)(void *object);
    void *object;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;
static struct deferred *deferred_actions;
static const char *root;
static size_t threads_at_first;
static size_t descriptors_at_first;

const char *servers(void)
{
    const char *chosen = getenv("ZKLOCK_TEST_SERVERS");

    return chosen && *chosen ? chosen : getenv("ZKLOCK_SERVERS");
}

const char *root_path(void)
{
    return root;
}

const char *main_path(void)
{
    return text("%s/lock", root);
}

void *scratch(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);

    if (!block)
        abort();
    pthread_mutex_lock(&mutex);
    LL_PREPEND(blocks, block);
    pthread_mutex_unlock(&mutex);
    return block->bytes;
}

char *text(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *result = scratch(size);

    va_start(arguments, format);
    vsnprintf(result, size, format, arguments);
    va_end(arguments);
    return result;
}

char *repeat(char character, size_t count)
{
    return memset(scratch(count + 1), character, count);
}

void defer(void (*action)(void *object), void *object)
{
    struct deferred *deferred = scratch(sizeof *deferred);

    deferred->action = action;
    deferred->object = object;
    pthread_mutex_lock(&mutex);
    LL_PREPEND(deferred_actions, deferred);
    pthread_mutex_unlock(&mutex);
}

void undo(void *object)
{
    struct deferred *deferred;

    pthread_mutex_lock(&mutex);
    LL_SEARCH_SCALAR(deferred_actions, deferred, object, object);
    if (!deferred)
        abort();
    LL_DELETE(deferred_actions, deferred);
    pthread_mutex_unlock(&mutex);
    deferred->action(object);
}

static void trace_log(zkl_log_level level, const char *message, void *config)
{
    report("%" PRId64 " log %p %d: %s", now_ms(), config, level, message);
}

zkl_config *new_config(int64_t session_ms)
{
    zkl_config *config;

    OK(zkl_config_new(&config));
    OK(zkl_config_set_session_timeout(config, session_ms));
    OK(zkl_config_set_connect_timeout(config, PATIENCE_MS));
    if (tracing())
        zkl_config_on_log(config, ZKL_LOG_DEBUG, trace_log, config);
    return config;
}

static void close_client(void *client)
{
    zkl_client_close(client);
}

zkl_client *open_client(const char *connect_string, zkl_config *config)
{
    zkl_client *client;

    OK(zkl_client_open(connect_string, config, &client));
    zkl_config_free(config);
    defer(close_client, client);
    return client;
}

zkl_client *connect_client(const char *connect_string, zkl_config *config)
{
    zkl_client *client = open_client(connect_string, config);

    OK(zkl_client_wait(client, PATIENCE_MS));
    return client;
}

zkl_client *new_client(void)
{
    return connect_client(servers(), new_config(LONG_SESSION_MS));
}

zkl_client *hasty_client(const char *connect_string)
{
    zkl_config *config = new_config(LONG_SESSION_MS);

    OK(zkl_config_set_connect_timeout(config, SHORT_TIMEOUT_MS));
    return open_client(connect_string, config);
}

static void free_lock(void *lock)
{
    zkl_lock_free(lock);
}

zkl_lock *own_lock(zkl_lock *lock)
{
    defer(free_lock, lock);
    return lock;
}

static void *do_nothing(void *nothing)
{
    return nothing;
}

void fixture_set_up(void)
{
    uint64_t id;

    ck_assert_int_eq(getrandom(&id, sizeof id, 0), sizeof id);
    root = text("/zklock-test-%016" PRIx64, id);
    /* ThreadSanitizer starts a thread of its own with the first of ours. */
    join_thread(start_thread(do_nothing, NULL));
    threads_at_first = count_threads();
    descriptors_at_first = count_descriptors();
}

/* Comes while the clients are open, since the end of a session would hide what they left. It is
 * over well before a long session could expire. */
static void check_the_server(void)
{
    int64_t deadline = now_ms() + LONG_SESSION_MS / 2;

    for (int64_t since = now_ms(); count_nodes() > 0; keep_waiting(since))
        ck_assert_msg(now_ms() < deadline, "a node is left: %s", find_nodes()->path);
    for (int64_t since = now_ms(); count_watches() > 0; keep_waiting(since))
        ck_assert_msg(now_ms() < deadline, "a watch is left");
}

static void check_the_process(void)
{
    int64_t deadline = now_ms() + LONG_SESSION_MS / 2;

    for (int64_t since = now_ms(); count_threads() > threads_at_first; keep_waiting(since))
        ck_assert_msg(now_ms() < deadline, "a thread is left");
    ck_assert_msg(count_descriptors() <= descriptors_at_first, "a descriptor is left");
    ck_assert_msg(count_descriptors() == descriptors_at_first, "a descriptor of ours was closed");
}

void fixture_tear_down(void)
{
    check_the_server();
    while (deferred_actions)
        undo(deferred_actions->object);
    inspector_finish();
    check_the_process();
    /* The blocks may point to the library's handles, which would hide them from LeakSanitizer. */
    while (blocks) {
        struct block *block = blocks;

        blocks = block->next;
        free(block);
    }
}
