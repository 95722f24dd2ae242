/* One run's orders: a line of NAME=VALUE words. harness/workloads.py describes each of them. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_SERVERS = 8, PATH_SIZE = 256 };

enum recipe { MUTEX, REENTRANT, RWLOCK, SEMAPHORE, ELECTION, LOCKSET, STRIPES };
enum key_choice { ANY_KEY, HOT_KEY, OWN_KEY, NEW_KEY };
enum interface { BLOCKING, RELEASE_ASYNC, CALLBACKS, DISPATCH };

struct job {
    const char *servers[MAX_SERVERS];
    size_t server_count;
    const char *root;
    enum recipe recipe;
    enum key_choice choice;
    enum interface interface;
    int64_t sessions, threads, keys, permits, read_percent, hold_us, stagger_us, duration_us;
    bool queue_first;
};

/* The job points into `line`. */
struct job job_parse(char *line);

void job_path(const struct job *job, int64_t key, char path[PATH_SIZE]);

/* A lock set is a key and the one after it; any other lock has one member. */
int job_members(const struct job *job);
int64_t job_member_key(const struct job *job, int64_t key, int member);

#endif
