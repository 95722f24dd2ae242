/* Runs a client's callbacks: one at a time, in order, with no lock held, either on a thread of its
 * own or when the program dispatches. Posting needs no memory, so a loss is never dropped. */
#ifndef RUNTIME_COURIER_H
#define RUNTIME_COURIER_H

#include "runtime/system.h"

struct parcel {
    void (*deliver)(struct parcel *parcel);
    struct parcel *prev, *next;
};

struct courier {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct parcel *parcels;
    size_t count;
    const struct parcel *running;

    bool dispatched;
    pthread_t thread;
    int doorbell; /* when dispatched: readable while there are parcels */
    bool draining;

    bool closed;
    void (*finish)(struct courier *courier);
};

bool courier_start(struct courier *courier, bool dispatched);

/* Returns whether this adds a delivery. A parcel that is waiting already moves to the end. */
bool courier_post(struct courier *courier, struct parcel *parcel);

/* Returns whether the parcel was waiting. If another thread is delivering it, waits for that. */
bool courier_recall(struct courier *courier, struct parcel *parcel);

/* Returns the number of parcels delivered. */
int courier_dispatch(struct courier *courier);
int courier_descriptor(struct courier *courier);

/* Takes no more parcels, delivers those that it has, and then calls `finish`, which may free it.
 * Waits for all that, unless it is called from a callback. */
void courier_close(struct courier *courier, void (*finish)(struct courier *courier));

/* Whether this thread is in a callback of any client. */
bool courier_in_callback(void);

#endif
