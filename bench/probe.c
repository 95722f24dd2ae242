/* Measures what zklock costs when no lock changes hands, and prints NAME=VALUE lines.
 *
 *     probe calls SERVER PATH CALLS      the time of zkl_check and of a re-entry
 *     probe idle SERVER PATH WINDOW_US   the size of handles, and the traffic of quiet clients
 *     probe resident SERVER PATH 0       the resident size of a process that holds a lock */
#include "client.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MANY_HANDLES = 100000, MANY_HOLDS = 1000 };

/* Long enough for a new hold to have set the watch on its own node. */
#define SETTLE_NS NS_PER_SECOND

static zkl_lock *numbered_mutex(zkl_client *client, const char *root, int number)
{
    char path[ZKL_MAX_PATH];
    zkl_lock *lock;

    snprintf(path, sizeof path, "%s/order-%06d", root, number);
    must(zkl_mutex_new(client, path, &lock));
    return lock;
}

static zkl_hold *hold_mutex(zkl_client *client, const char *root, int number)
{
    zkl_lock *lock = numbered_mutex(client, root, number);
    zkl_hold *hold;

    must(zkl_acquire(lock, ZKL_FOREVER, &hold));
    zkl_lock_free(lock);
    return hold;
}

/* The harness traces this thread, and counts the system calls between two of these. */
static void mark_trace(void)
{
    getppid();
}

static void probe_calls(const char *server, const char *path, int64_t calls)
{
    zkl_client *client = connected_client(server, NULL);
    zkl_lock *lock;
    zkl_hold *hold, *again;

    must(zkl_reentrant_new(client, path, &lock));
    must(zkl_acquire(lock, ZKL_FOREVER, &hold));
    sleep_until(now_ns() + SETTLE_NS);

    mark_trace();
    int64_t start_ns = now_ns();
    for (int64_t i = 0; i < calls; i++)
        must(zkl_check(hold));
    int64_t check_ns = now_ns() - start_ns;

    mark_trace();
    start_ns = now_ns();
    for (int64_t i = 0; i < calls; i++) {
        must(zkl_acquire(lock, ZKL_FOREVER, &again));
        must(zkl_release(again));
    }
    int64_t reentry_ns = now_ns() - start_ns;

    /* The last release must talk to the server, which shows that the trace sees system calls. */
    mark_trace();
    must(zkl_release(hold));
    mark_trace();

    printf("check_ns=%f\n", (double)check_ns / (double)calls);
    printf("reentry_ns=%f\n", (double)reentry_ns / (double)calls);
    zkl_lock_free(lock);
    zkl_client_close(client);
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}

/* Four clients sit through the same window, in which one of them makes its handles. */
static void probe_idle(const char *server, const char *root, int64_t window_us)
{
    enum { NO_HANDLES, HANDLES, ONE_HOLD, HOLDS, CLIENTS };
    static const char *const names[CLIENTS] = {"no_handles", "many_handles", "one_hold",
                                               "many_holds"};
    static zkl_lock *locks[MANY_HANDLES];
    static zkl_hold *holds[MANY_HOLDS + 1];
    zkl_client *clients[CLIENTS];
    uint64_t requests[CLIENTS];

    for (int i = 0; i < CLIENTS; i++)
        clients[i] = connected_client(server, NULL);
    for (int i = 0; i <= MANY_HOLDS; i++)
        holds[i] = hold_mutex(clients[i == 0 ? ONE_HOLD : HOLDS], root, i);
    sleep_until(now_ns() + SETTLE_NS);

    int64_t end_ns = now_ns() + window_us * NS_PER_US;
    for (int i = 0; i < CLIENTS; i++)
        requests[i] = zkl_client_count(clients[i], ZKL_COUNT_REQUESTS);
    size_t bytes = heap_bytes();
    for (int i = 0; i < MANY_HANDLES; i++)
        locks[i] = numbered_mutex(clients[HANDLES], root, i);
    printf("handle_bytes=%f\n", (double)(heap_bytes() - bytes) / MANY_HANDLES);
    sleep_until(end_ns);
    for (int i = 0; i < CLIENTS; i++)
        printf("requests_%s=%" PRIu64 "\n", names[i],
               zkl_client_count(clients[i], ZKL_COUNT_REQUESTS) - requests[i]);

    for (int i = 0; i < MANY_HANDLES; i++)
        zkl_lock_free(locks[i]);
    for (int i = 0; i <= MANY_HOLDS; i++)
        must(zkl_release_async(holds[i], NULL, NULL));
    for (int i = 0; i < CLIENTS; i++)
        zkl_client_close(clients[i]);
}

/* smaps_rollup counts pages when it is read; the figure in `status` is an estimate. */
static void print_resident_size(void)
{
    static const char field[] = "Rss:";
    FILE *sizes = fopen("/proc/self/smaps_rollup", "r");
    char line[BUFSIZ];

    if (!sizes)
        err(EXIT_FAILURE, "/proc/self/smaps_rollup");
    while (fgets(line, sizeof line, sizes))
        if (strncmp(line, field, strlen(field)) == 0)
            printf("resident_bytes=%lld\n", 1024 * strtoll(line + strlen(field), NULL, 10));
    fclose(sizes);
}

static void probe_resident(const char *server, const char *root)
{
    zkl_client *client = connected_client(server, NULL);
    zkl_hold *hold = hold_mutex(client, root, 0);

    sleep_until(now_ns() + SETTLE_NS);
    print_resident_size();
    must(zkl_release(hold));
    zkl_client_close(client);
}

int main(int argc, char **argv)
{
    const char *name = argc == 5 ? argv[1] : "";

    if (strcmp(name, "calls") == 0)
        probe_calls(argv[2], argv[3], parse_count(argv[4]));
    else if (strcmp(name, "idle") == 0)
        probe_idle(argv[2], argv[3], parse_count(argv[4]));
    else if (strcmp(name, "resident") == 0)
        probe_resident(argv[2], argv[3]);
    else
        errx(EXIT_FAILURE, "usage: probe calls|idle|resident SERVER PATH AMOUNT");
    return EXIT_SUCCESS;
}
