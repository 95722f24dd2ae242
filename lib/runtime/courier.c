#include "runtime/courier.h"

#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

/* The callbacks that this thread is in. Closing a dispatched client runs its callbacks. */
struct visit {
    const struct courier *courier;
    const struct visit *outer;
};

static _Thread_local const struct visit *visits;

bool courier_in_callback(void)
{
    return visits != NULL;
}

static bool is_delivering_here(const struct courier *courier)
{
    const struct visit *visit = visits;
    while (visit && visit->courier != courier)
        visit = visit->outer;
    return visit != NULL;
}

static void remove_parcel(struct courier *courier, struct parcel *parcel)
{
    eventfd_t rings;
    DL_DELETE(courier->parcels, parcel);
    parcel->prev = NULL;
    if (--courier->count == 0 && courier->dispatched)
        eventfd_read(courier->doorbell, &rings);
}

/* Called with the mutex, which it lets go of meanwhile. */
static void deliver_first(struct courier *courier)
{
    struct parcel *parcel = courier->parcels;
    struct visit visit = {courier, visits};
    remove_parcel(courier, parcel);
    courier->running = parcel;
    pthread_mutex_unlock(&courier->mutex);

    visits = &visit;
    parcel->deliver(parcel);
    visits = visit.outer;

    pthread_mutex_lock(&courier->mutex);
    courier->running = NULL;
    pthread_cond_broadcast(&courier->changed);
}

/* Called with the mutex, which it lets go of for good. */
static void deliver_rest_and_finish(struct courier *courier)
{
    courier->draining = true;
    while (courier->parcels)
        deliver_first(courier);
    if (courier->dispatched)
        close(courier->doorbell);
    courier->doorbell = -1;
    pthread_mutex_unlock(&courier->mutex);
    courier->finish(courier);
}

static void *run(void *argument)
{
    struct courier *courier = argument;
    pthread_mutex_lock(&courier->mutex);
    while (!courier->closed) {
        if (courier->parcels)
            deliver_first(courier);
        else
            pthread_cond_wait(&courier->changed, &courier->mutex);
    }
    deliver_rest_and_finish(courier);
    return NULL;
}

bool courier_start(struct courier *courier, bool dispatched)
{
    *courier =
        (struct courier){.mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .dispatched = dispatched,
                         .doorbell = dispatched ? eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1};
    if (dispatched)
        return courier->doorbell >= 0;
    return thread_start(&courier->thread, "zklock-calls", run, courier);
}

bool courier_post(struct courier *courier, struct parcel *parcel)
{
    pthread_mutex_lock(&courier->mutex);
    bool added = !parcel->prev && !courier->closed;
    if (parcel->prev)
        DL_DELETE(courier->parcels, parcel);
    if (parcel->prev || added)
        DL_APPEND(courier->parcels, parcel);
    bool first = added && ++courier->count == 1;
    if (first && courier->dispatched)
        eventfd_write(courier->doorbell, 1);
    pthread_mutex_unlock(&courier->mutex);
    if (first)
        pthread_cond_broadcast(&courier->changed);
    return added;
}

bool courier_recall(struct courier *courier, struct parcel *parcel)
{
    pthread_mutex_lock(&courier->mutex);
    bool waiting = parcel->prev != NULL;
    if (waiting)
        remove_parcel(courier, parcel);
    while (courier->running == parcel && !is_delivering_here(courier))
        pthread_cond_wait(&courier->changed, &courier->mutex);
    pthread_mutex_unlock(&courier->mutex);
    return waiting;
}

/* Parcels posted meanwhile wait for the next call, so that a busy client cannot starve the loop. */
int courier_dispatch(struct courier *courier)
{
    int delivered = 0;
    pthread_mutex_lock(&courier->mutex);
    if (courier->draining) {
        pthread_mutex_unlock(&courier->mutex);
        return 0;
    }
    courier->draining = true;
    for (size_t due = courier->count; due > 0 && courier->parcels; due--, delivered++)
        deliver_first(courier);
    courier->draining = false;
    pthread_cond_broadcast(&courier->changed);
    if (courier->closed)
        deliver_rest_and_finish(courier);
    else
        pthread_mutex_unlock(&courier->mutex);
    return delivered;
}

int courier_descriptor(struct courier *courier)
{
    pthread_mutex_lock(&courier->mutex);
    int descriptor = courier->doorbell;
    pthread_mutex_unlock(&courier->mutex);
    return descriptor;
}

static void close_dispatched(struct courier *courier, void (*finish)(struct courier *courier))
{
    pthread_mutex_lock(&courier->mutex);
    while (courier->draining && !is_delivering_here(courier))
        pthread_cond_wait(&courier->changed, &courier->mutex);
    courier->closed = true;
    courier->finish = finish;
    if (courier->draining)
        pthread_mutex_unlock(&courier->mutex); /* the dispatch that we are in does the rest */
    else
        deliver_rest_and_finish(courier);
}

void courier_close(struct courier *courier, void (*finish)(struct courier *courier))
{
    if (courier->dispatched) {
        close_dispatched(courier, finish);
        return;
    }
    pthread_t thread = courier->thread;
    pthread_mutex_lock(&courier->mutex);
    courier->closed = true;
    courier->finish = finish;
    pthread_cond_broadcast(&courier->changed);
    pthread_mutex_unlock(&courier->mutex);
    if (courier_in_callback())
        pthread_detach(thread);
    else
        pthread_join(thread, NULL);
}
