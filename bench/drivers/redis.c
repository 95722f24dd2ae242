/* The usual Redis lock: SET NX with an expiry, polling while it is taken, and a script that
 * deletes only one's own value. It has no queue and no shared mode. A semaphore is one key for
 * each permit. The harness gives each thread a connection of its own. */
#include "../common.h"
#include "contender.h"

#include <hiredis/hiredis.h>
#include <string.h>

#define POLL_NS (1000 * NS_PER_US)

static const char release_script[] =
    "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('del', KEYS[1]) or 0";

struct lock {
    redisContext *connection;
    char path[PATH_SIZE];
    int permits, permit;
    long long value;
};

static bool succeeded(redisContext *connection, redisReply *reply)
{
    if (!reply || reply->type == REDIS_REPLY_ERROR)
        errx(EXIT_FAILURE, "Redis: %s", reply ? reply->str : connection->errstr);
    bool success = reply->type == REDIS_REPLY_STATUS || reply->integer == 1;
    freeReplyObject(reply);
    return success;
}

static void *redis_connect(const struct job *job, const char *server)
{
    char *port = allocated(strdup(server));
    char *host = strsep(&port, ":");
    redisContext *connection = allocated(redisConnect(host, (int)parse_count(port ? port : "")));

    (void)job;
    if (connection->err)
        errx(EXIT_FAILURE, "%s: %s", server, connection->errstr);
    free(host);
    return connection;
}

static void redis_disconnect(void *session)
{
    redisFree(session);
}

static void *redis_lock_new(const struct job *job, void *session, int64_t key)
{
    struct lock *lock = allocated(malloc(sizeof *lock));

    *lock = (struct lock){.connection = session, .permits = (int)job->permits};
    job_path(job, key, lock->path);
    return lock;
}

static bool try_permits(struct lock *lock)
{
    for (int tries = 0; tries < lock->permits; tries++) {
        if (succeeded(lock->connection, redisCommand(lock->connection, "SET %s:%d %lld NX PX 30000",
                                                     lock->path, lock->permit, lock->value)))
            return true;
        lock->permit = (lock->permit + 1) % lock->permits;
    }
    return false;
}

static void redis_acquire(void *argument, bool shared)
{
    struct lock *lock = argument;

    (void)shared;
    lock->value = now_ns();
    while (!try_permits(lock))
        sleep_until(now_ns() + POLL_NS);
}

static void redis_release(void *argument)
{
    struct lock *lock = argument;

    if (!succeeded(lock->connection,
                   redisCommand(lock->connection, "EVAL %s 1 %s:%d %lld", release_script,
                                lock->path, lock->permit, lock->value)))
        errx(EXIT_FAILURE, "Redis: %s was lost", lock->path);
}

const struct contender redis_contender = {
    .name = "redis",
    .connect = redis_connect,
    .disconnect = redis_disconnect,
    .lock_new = redis_lock_new,
    .lock_free = free,
    .acquire = redis_acquire,
    .release = redis_release,
};
