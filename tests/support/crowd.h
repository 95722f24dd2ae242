/* Threads that take one lock over and over, under a referee who checks exclusion and tokens. */
#ifndef SUPPORT_CROWD_H
#define SUPPORT_CROWD_H

#include "kinds.h"

struct crowd;

struct crowd_plan {
    const struct kind *kind; /* a crowd of readers also writes and downgrades */
    const char *path;        /* main_path() if NULL */
    unsigned permits; /* if not 0, the lock is a semaphore of this many, taken 1 or 2 a time */
    bool impatient;   /* mixes in tries, short timeouts and cancelled acquires */
    bool stormy;      /* ZooKeeper may be out of reach, and holds may be lost */
};

struct crowd *new_crowd(struct crowd_plan plan);

/* Adds threads that use `client`. They start at once. */
void crowd_add(struct crowd *crowd, zkl_client *client, size_t threads);

/* Waits until every thread has had this many more grants. */
void crowd_advance(struct crowd *crowd, unsigned grants);

/* Returns the number of holds that were lost. */
unsigned crowd_stop(struct crowd *crowd);

#endif
