/* A client: the core, the mutex around it, and the threads that feed it.
 *
 * Whoever has news for the core makes the step, on their own thread: a caller, the link's thread
 * with a reply, or the alarm. So a request leaves, and a waiter wakes, without a further hop. */
#ifndef RUNTIME_CLIENT_H
#define RUNTIME_CLIENT_H

#include "core/session.h"
#include "runtime/alarm.h"
#include "runtime/connector.h"
#include "runtime/courier.h"

#include <semaphore.h>
#include <stdatomic.h>

struct zkl_config {
    duration session_timeout;
    duration connect_timeout;
    struct security security;
    bool dispatched;
    zkl_session_fn *on_session;
    void *session_argument;
    zkl_log_fn *on_log;
    void *log_argument;
    zkl_log_level log_level;
};

/* A blocked caller. It is woken after the step, so it does not run into the mutex. */
struct sleeper {
    sem_t woken;
    int result;
    struct sleeper *next;
};

struct state_parcel {
    struct parcel parcel;
    zkl_client *client;
    zkl_session_state state;
};

struct statistics {
    uint64_t counts[ZKL_COUNT_REQUESTS + 1];
    uint64_t timings[ZKL_TIME_HOLDING + 1][ZKL_BUCKETS];
};

struct zkl_client {
    /* Read without the mutex. */
    _Atomic instant lease_until;
    atomic_bool closed;
    unsigned generation;
    zkl_config config;
    char chroot[PATH_SIZE];
    char identity[320]; /* the data of a node without a label */
    atomic_uint references;
    atomic_uint log_backlog;

    /* Which thread has which hold. A mutex of its own keeps re-entry away from the network. */
    pthread_mutex_t owners_mutex;
    RB_HEAD(owner_tree, ownership) owners;

    struct courier courier;
    struct state_parcel states[ZKL_SESSION_LOST + 1];

    pthread_mutex_t mutex;
    pthread_cond_t changed; /* the link's state or the session's */
    int cancellation;       /* of the thread that has the mutex */
    bool closed_with_nodes;
    struct sleeper *sleepers; /* to wake after this step */
    zkl_hold *listeners;      /* the holds whose last event is still to come */
    struct statistics statistics;
    struct alarm alarm;
    struct connector connector;
    struct session_ports ports;
    struct session session;
};

/* `tell_claim` gets the notices of claims, during a step. */
int client_new(const struct ensemble *ensemble, const zkl_config *config,
               void (*tell_claim)(struct claim *claim, enum notice notice), zkl_client **out);

/* Within a step: finishes every claim. */
void client_close_core(zkl_client *client);

/* After that step: runs the callbacks, ends the session and drops the first reference. */
void client_shut_down(zkl_client *client);

zkl_client *client_ref(zkl_client *client);
void client_unref(zkl_client *client);

/* One step of the core, under the mutex. */
void client_enter(zkl_client *client);
void client_leave(zkl_client *client);

/* ZKL_OK, or the error for a client that is NULL or from before a fork. */
int client_check(const zkl_client *client);

/* The same, for a call that would block. */
int client_check_may_block(const zkl_client *client);

bool client_is_inherited(const zkl_client *client);

/* These three need the mutex. */
duration client_session_timeout(const zkl_client *client);
void client_explain_outage(const zkl_client *client, struct fault *fault);
void client_wake(zkl_client *client, struct sleeper *sleeper, int result);

void sleeper_init(struct sleeper *sleeper);
int sleeper_sleep(struct sleeper *sleeper);

#endif
