/* The recipe of ZooKeeper's documentation on the synchronous C calls: create, list, watch the
 * predecessor, list again. A baseline only; it does not survive a lost connection. */
#include "../common.h"
#include "contender.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <zookeeper/zookeeper.h>

enum { SESSION_TIMEOUT_MS = 30000, SEQUENCE_DIGITS = 10, NODE_SIZE = 2 * PATH_SIZE };

struct session {
    zhandle_t *handle;
    sem_t connected;
};

struct lock {
    const struct job *job;
    zhandle_t *handle;
    bool has_parent;
    char path[PATH_SIZE], node[NODE_SIZE];
    sem_t changed;
};

static void must(int result)
{
    if (result != ZOK)
        errx(EXIT_FAILURE, "%s", zerror(result));
}

static void wake(zhandle_t *handle, int type, int state, const char *path, void *semaphore)
{
    (void)handle, (void)type, (void)state, (void)path;
    sem_post(semaphore);
}

static void make_parent(zhandle_t *handle, const char *path)
{
    int result = zoo_create(handle, path, NULL, -1, &ZOO_OPEN_ACL_UNSAFE, ZOO_PERSISTENT, NULL, 0);

    must(result == ZNODEEXISTS ? ZOK : result);
}

static void *textbook_connect(const struct job *job, const char *server)
{
    struct session *session = allocated(malloc(sizeof *session));

    zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
    sem_init(&session->connected, 0, 0);
    session->handle =
        zookeeper_init(server, wake, SESSION_TIMEOUT_MS, NULL, &session->connected, 0);
    if (!session->handle)
        err(EXIT_FAILURE, "%s", server);
    /* Otherwise the client resolves the server's name for every request. */
    must(zoo_set_servers_resolution_delay(session->handle, -1));
    sem_wait(&session->connected);
    make_parent(session->handle, job->root);
    return session;
}

static void textbook_disconnect(void *argument)
{
    struct session *session = argument;

    zookeeper_close(session->handle);
    sem_destroy(&session->connected);
    free(session);
}

static void *textbook_lock_new(const struct job *job, void *session, int64_t key)
{
    struct lock *lock = allocated(malloc(sizeof *lock));

    *lock = (struct lock){.job = job, .handle = ((struct session *)session)->handle};
    job_path(job, key, lock->path);
    sem_init(&lock->changed, 0, 0);
    return lock;
}

static void textbook_lock_free(void *argument)
{
    struct lock *lock = argument;

    sem_destroy(&lock->changed);
    free(lock);
}

static void join_queue(struct lock *lock, bool shared)
{
    char prefix[NODE_SIZE];

    if (!lock->has_parent)
        make_parent(lock->handle, lock->path);
    lock->has_parent = true;
    snprintf(prefix, sizeof prefix, "%s/%s-", lock->path, shared ? "read" : "write");
    must(zoo_create(lock->handle, prefix, NULL, -1, &ZOO_OPEN_ACL_UNSAFE, ZOO_EPHEMERAL_SEQUENTIAL,
                    lock->node, sizeof lock->node));
}

static bool precedes(const char *one, const char *other)
{
    return strcmp(one + strlen(one) - SEQUENCE_DIGITS, other + strlen(other) - SEQUENCE_DIGITS) < 0;
}

/* Counts the nodes ahead that conflict with ours, and gives the path of the nearest. Any of them
 * can free a semaphore's permit, so a semaphore watches the whole list. */
static int64_t count_blockers(struct lock *lock, bool shared, char nearest_path[NODE_SIZE])
{
    watcher_fn watcher = lock->job->recipe == SEMAPHORE ? wake : NULL;
    struct String_vector children;
    const char *nearest = NULL;
    int64_t count = 0;

    must(zoo_wget_children(lock->handle, lock->path, watcher, &lock->changed, &children));
    for (int i = 0; i < children.count; i++) {
        const char *child = children.data[i];

        if (!precedes(child, lock->node) || (shared && child[0] == 'r'))
            continue;
        count++;
        if (!nearest || precedes(nearest, child))
            nearest = child;
    }
    if (nearest)
        snprintf(nearest_path, NODE_SIZE, "%s/%s", lock->path, nearest);
    deallocate_String_vector(&children);
    return count;
}

static bool watch_node(struct lock *lock, const char *path)
{
    char data;
    int size = sizeof data;
    int result = zoo_wget(lock->handle, path, wake, &lock->changed, &data, &size, NULL);

    must(result == ZNONODE ? ZOK : result);
    return result == ZOK;
}

static void textbook_acquire(void *argument, bool shared)
{
    struct lock *lock = argument;
    char nearest[NODE_SIZE];

    join_queue(lock, shared);
    /* A semaphore's last listing left a watch behind, which has fired since. */
    while (sem_trywait(&lock->changed) == 0)
        continue;
    while (count_blockers(lock, shared, nearest) >= lock->job->permits)
        if (lock->job->recipe == SEMAPHORE || watch_node(lock, nearest))
            sem_wait(&lock->changed);
}

static void textbook_release(void *argument)
{
    struct lock *lock = argument;

    must(zoo_delete(lock->handle, lock->node, -1));
}

const struct contender textbook_contender = {
    .name = "textbook",
    .connect = textbook_connect,
    .disconnect = textbook_disconnect,
    .lock_new = textbook_lock_new,
    .lock_free = textbook_lock_free,
    .acquire = textbook_acquire,
    .release = textbook_release,
};
