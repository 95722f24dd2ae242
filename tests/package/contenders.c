/* usage: contenders LOCK-PATH FILE THREADS TURNS
 *
 * Threads take turns to increment the count in FILE, which also holds the latest token. Nothing
 * but the lock protects it.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zklock.h>

enum { MAX_THREADS = 64 };

struct job {
    zkl_lock *lock;
    const char *file;
    long turns;
};

static void require(int result)
{
    if (result != ZKL_OK)
        errx(EXIT_FAILURE, "%s: %s", zkl_strerror(result), zkl_error_detail());
}

static void increment(const char *name, int64_t token)
{
    char line[64];
    FILE *file = fopen(name, "r+");
    if (!file || !fgets(line, sizeof line, file))
        err(EXIT_FAILURE, "%s", name);

    char *rest;
    long count = strtol(line, &rest, 10);
    int64_t latest = strtoll(rest, NULL, 10);
    if (token <= latest)
        errx(EXIT_FAILURE, "token %" PRId64 " came after %" PRId64, token, latest);

    /* A second holder would have time to read the same count. */
    usleep(1000);
    rewind(file);
    fprintf(file, "%ld %" PRId64 "\n", count + 1, token);
    if (fclose(file) != 0)
        err(EXIT_FAILURE, "%s", name);
}

static void *contend(void *arg)
{
    const struct job *job = arg;
    for (long turn = 0; turn < job->turns; turn++) {
        zkl_hold *hold;
        require(zkl_acquire(job->lock, ZKL_FOREVER, &hold));
        increment(job->file, zkl_token(hold));
        require(zkl_release(hold));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long count = argc == 5 ? strtol(argv[3], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS)
        errx(EXIT_FAILURE, "usage: contenders LOCK-PATH FILE THREADS TURNS");

    struct job job = {.file = argv[2], .turns = strtol(argv[4], NULL, 10)};
    zkl_client *client;
    require(zkl_client_open(getenv("ZKLOCK_SERVERS"), NULL, &client));
    require(zkl_mutex_new(client, argv[1], &job.lock));

    pthread_t threads[MAX_THREADS];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, contend, &job) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);

    zkl_lock_free(job.lock);
    zkl_client_close(client);
    return EXIT_SUCCESS;
}
