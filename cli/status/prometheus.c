/* The listing as metrics, in Prometheus's text format. */
#include "status.h"

#include "duration.h"
#include "entry.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum metric { HOLDERS, WAITERS, OLDEST_HOLD, OLDEST_WAIT, LAST_SUCCESS, METRICS };

static const struct {
    const char *name;
    const char *help;
} metrics[METRICS] = {
    [HOLDERS] = {"zklock_holders", "Holders of the lock."},
    [WAITERS] = {"zklock_waiters", "Waiters for the lock."},
    [OLDEST_HOLD] = {"zklock_oldest_hold_seconds", "Age of the oldest hold, or 0."},
    [OLDEST_WAIT] = {"zklock_oldest_wait_seconds", "Age of the oldest wait, or 0."},
    [LAST_SUCCESS] = {"zklock_once_last_success_timestamp_seconds",
                      "When a run of zklock once last succeeded, or 0."},
};

struct lock {
    const char *path;
    int64_t values[METRICS]; /* times are in milliseconds */
    bool has_record;
};

static void count(struct lock *lock, const zkl_entry *entry, int64_t now)
{
    int64_t *values = lock->values;

    if (entry->role == ZKL_ROLE_RECORD) {
        lock->has_record = true;
        values[LAST_SUCCESS] = later(values[LAST_SUCCESS], entry->since_ms);
    } else {
        bool holds = entry->role == ZKL_ROLE_HOLDER;
        int64_t *oldest = &values[holds ? OLDEST_HOLD : OLDEST_WAIT];
        values[holds ? HOLDERS : WAITERS]++;
        *oldest = later(*oldest, entry_age(entry, now));
    }
}

/* ZooKeeper allows nothing but UTF-8 without control characters in a path. */
static void print_sample(enum metric metric, const struct lock *lock)
{
    int64_t value = lock->values[metric];

    printf("%s{path=\"", metrics[metric].name);
    for (const char *at = lock->path; *at != '\0'; at++)
        printf(*at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    if (metric == HOLDERS || metric == WAITERS)
        printf("\"} %" PRId64 "\n", value);
    else
        printf("\"} %.3f\n", (double)value / 1000);
}

void status_print_prometheus(const zkl_listing *listing, const struct options *options, int64_t now)
{
    struct lock *locks = allocated(calloc(zkl_listing_count(listing) + 1, sizeof *locks));
    size_t lock_count = 0;

    if (zkl_listing_count(listing) == 0 && !options->recursive)
        locks[lock_count++].path = options->path;
    for (size_t i = 0; i < zkl_listing_count(listing); i++) {
        const zkl_entry *entry = zkl_listing_entry(listing, i);
        if (lock_count == 0 || strcmp(locks[lock_count - 1].path, entry->path) != 0)
            locks[lock_count++].path = entry->path;
        count(&locks[lock_count - 1], entry, now);
    }
    for (enum metric metric = HOLDERS; metric < METRICS; metric++) {
        const char *name = metrics[metric].name;
        printf("# HELP %s %s\n# TYPE %s gauge\n", name, metrics[metric].help, name);
        for (size_t i = 0; i < lock_count; i++) {
            if (metric != LAST_SUCCESS || locks[i].has_record)
                print_sample(metric, &locks[i]);
        }
    }
    free(locks);
}
