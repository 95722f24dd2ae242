/* Works the library hard over secured connections, and prints its whole log.
 *
 * usage: exercise SERVERS PATH CA CERTIFICATE KEY KEY_PASSWORD MECHANISM USER PASSWORD
 *
 * An empty argument leaves the setting out.
 */
#include <zklock.h>

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SERVERS = 1,
    PATH,
    CA,
    CERTIFICATE,
    KEY,
    KEY_PASSWORD,
    MECHANISM,
    USER,
    PASSWORD,
    ARGUMENTS
};
enum { ROUNDS = 3, CLIENTS = 8, WAITERS = 200, PATIENCE_MS = 60000 };

static void require(int result)
{
    if (result != ZKL_OK)
        errx(EXIT_FAILURE, "%s: %s", zkl_strerror(result), zkl_error_detail());
}

static void print_log(zkl_log_level level, const char *message, void *arg)
{
    (void)level;
    (void)arg;
    puts(message);
}

static void ignore_result(zkl_hold *hold, int result, void *arg)
{
    (void)hold;
    (void)result;
    (void)arg;
}

static zkl_config *configure(char **argv)
{
    for (int i = CA; i < ARGUMENTS; i++)
        argv[i] = *argv[i] ? argv[i] : NULL;

    zkl_config *config;
    require(zkl_config_new(&config));
    require(zkl_config_set_connect_timeout(config, PATIENCE_MS));
    zkl_config_on_log(config, ZKL_LOG_DEBUG, print_log, NULL);
    if (argv[CA])
        require(
            zkl_config_set_tls(config, argv[CA], argv[CERTIFICATE], argv[KEY], argv[KEY_PASSWORD]));
    if (argv[MECHANISM])
        require(zkl_config_set_sasl(config, argv[MECHANISM], argv[USER], argv[PASSWORD]));
    else if (argv[USER])
        require(zkl_config_set_digest(config, argv[USER], argv[PASSWORD]));
    return config;
}

/* Nearly a megabyte goes each way without a pause, in messages that straddle TLS records. */
static void queue_and_list(zkl_client *client, const char *path)
{
    char data[ZKL_MAX_DATA];
    memset(data, 'x', sizeof data);
    zkl_lock *lock;
    require(zkl_mutex_new(client, path, &lock));
    require(zkl_lock_set_data(lock, data, sizeof data));

    zkl_hold *holds[WAITERS];
    require(zkl_acquire(lock, PATIENCE_MS, &holds[0]));
    for (int i = 1; i < WAITERS; i++)
        require(
            zkl_acquire_async(lock, ZKL_EXCLUSIVE, ZKL_FOREVER, ignore_result, NULL, &holds[i]));

    size_t listed = 0;
    while (listed < WAITERS) {
        zkl_listing *listing;
        require(zkl_list(client, path, 0, &listing));
        listed = zkl_listing_count(listing);
        for (size_t i = 0; i < listed; i++) {
            const zkl_entry *entry = zkl_listing_entry(listing, i);
            if (entry->data_size != sizeof data || memcmp(entry->data, data, sizeof data) != 0)
                errx(EXIT_FAILURE, "the data of %s came back changed", entry->node);
        }
        zkl_listing_free(listing);
    }

    for (int i = WAITERS - 1; i > 0; i--)
        require(zkl_release_async(holds[i], NULL, NULL));
    require(zkl_release(holds[0]));
    zkl_lock_free(lock);
}

/* The clients log in at the same time, each on threads of its own. */
static void run_round(const char *servers, const char *path, const zkl_config *config)
{
    zkl_client *clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        require(zkl_client_open(servers, config, &clients[i]));
    for (int i = 0; i < CLIENTS; i++)
        require(zkl_client_wait(clients[i], 0));
    queue_and_list(clients[0], path);
    for (int i = 0; i < CLIENTS; i++)
        zkl_client_close(clients[i]);
}

static size_t count_descriptors(void)
{
    glob_t found = {0};
    glob("/proc/self/fd/*", 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENTS)
        errx(EXIT_FAILURE, "wrong number of arguments: see the top of exercise.c");
    zkl_config *config = configure(argv);
    size_t descriptors = count_descriptors();
    for (int i = 0; i < ROUNDS; i++)
        run_round(argv[SERVERS], argv[PATH], config);
    zkl_config_free(config);
    if (count_descriptors() != descriptors)
        errx(EXIT_FAILURE, "descriptors were left open");
    return EXIT_SUCCESS;
}
