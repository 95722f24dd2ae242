/* zklock: distributed locks on ZooKeeper.
 * SPDX-License-Identifier: Apache-2.0
 *
 * A client is one ZooKeeper session at a time. A lock is a path and a recipe: cheap, local and
 * shared between threads. A hold is one acquisition. Every recipe uses the same acquire, check and
 * release calls.
 *
 * Any thread may call any function. A function that takes `out` sets *out to NULL when it fails.
 * Strings and data are copied. A NULL handle is ZKL_EINVAL, and freeing or closing it does nothing.
 * Callbacks run one at a time for each client, with no library lock held; a function marked
 * "blocks" returns ZKL_EMISUSE inside one. After fork(), the child gets ZKL_EMISUSE from the
 * parent's handles and opens a client of its own.
 *
 * Later versions may add results, events, states and roles. Treat an unknown result as a failure,
 * and ignore the others.
 */
#ifndef ZKLOCK_H
#define ZKLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* To ignore such a result is to work without the lock. */
#ifdef __GNUC__
#define ZKL_MUST_USE __attribute__((warn_unused_result))
#else
#define ZKL_MUST_USE
#endif

typedef struct zkl_config zkl_config;
typedef struct zkl_client zkl_client;
typedef struct zkl_lock zkl_lock;
typedef struct zkl_hold zkl_hold;
typedef struct zkl_observer zkl_observer;
typedef struct zkl_listing zkl_listing;
typedef struct zkl_run zkl_run;

/* A timeout that never ends. */
#define ZKL_FOREVER INT64_MAX

#define ZKL_MAX_PATH 1024    /* bytes in a path, with the chroot */
#define ZKL_MAX_DATA 4096    /* bytes in a label, an election id or a node's data */
#define ZKL_MAX_PERMITS 4000 /* permits of a semaphore */

/* Results --------------------------------------------------------------------------------------*/

enum {
    ZKL_OK = 0,
    ZKL_EBUSY = -1,        /* someone holds the lock or is queued ahead */
    ZKL_EUNAVAILABLE = -2, /* ZooKeeper could not be asked in time */
    ZKL_ELOST = -3,        /* the hold is no longer certain, and never will be again */
    ZKL_ECANCELED = -4,    /* the acquire was cancelled */
    ZKL_ECLOSED = -5,      /* the client is closed */
    ZKL_EINVAL = -6,       /* a bad path, connect string, setting or argument */
    ZKL_EMISUSE = -7,      /* the call is not allowed here; nothing was changed */
    ZKL_ENOMEM = -8,       /* out of memory, threads or descriptors */
    ZKL_ELIMIT = -9,       /* past a limit of the library or a quota of the server */
    ZKL_EAUTH = -10,       /* authentication failed or permission was refused */
    ZKL_EDIALECT = -11,    /* a peer on the path cannot see this lock's nodes */
    ZKL_EPERMITS = -12,    /* another client gives the semaphore a different limit */
    ZKL_EEXHAUSTED = -13,  /* the path has used up its sequence numbers */
    ZKL_ENOTFOUND = -14,   /* there is no such holder or leader */
    ZKL_EDONE = -15,       /* the period or key is already claimed */
    ZKL_ECLOCK = -16,      /* this host's clock is far from the ensemble's */
    ZKL_ENOTSUP = -17,     /* the linked ZooKeeper client lacks TLS or SASL */
    ZKL_ESERVER = -18      /* ZooKeeper refused the request for another reason */
};

/* A fixed description of a result. */
const char *zkl_strerror(int code);

/* One line on this thread's latest failure, with the path, server or ZooKeeper code at fault.
 * Inside a `done` callback it describes that result. Valid until the thread's next call. */
const char *zkl_error_detail(void);

/* The version of the library in use, such as "1.2.3". */
const char *zkl_version(void);

/* Configuration --------------------------------------------------------------------------------*/

typedef enum zkl_session_state {
    ZKL_SESSION_CONNECTED, /* a server answers */
    ZKL_SESSION_SUSPECT,   /* no server answers; holds are still certain */
    ZKL_SESSION_LOST       /* the session may have expired; every hold is lost */
} zkl_session_state;

typedef enum zkl_log_level {
    ZKL_LOG_ERROR,
    ZKL_LOG_WARNING,
    ZKL_LOG_INFO,
    ZKL_LOG_DEBUG
} zkl_log_level;

typedef void zkl_session_fn(zkl_client *client, zkl_session_state state, void *arg);
typedef void zkl_log_fn(zkl_log_level level, const char *message, void *arg);

/* A configuration belongs to one thread at a time, and may be freed once the client is open. */
int zkl_config_new(zkl_config **out);
void zkl_config_free(zkl_config *config);

/* The session timeout to ask for: 30 s by default, from 100 ms to 1 h. Servers may change it. */
int zkl_config_set_session_timeout(zkl_config *config, int64_t timeout_ms);

/* How long a try, a release or another question waits for ZooKeeper: 10 s by default. */
int zkl_config_set_connect_timeout(zkl_config *config, int64_t timeout_ms);

/* Credentials. With any of them, what the client creates is closed to other identities unless
 * zkl_config_add_acl() says otherwise. */
int zkl_config_set_digest(zkl_config *config, const char *user, const char *password);
int zkl_config_set_sasl(zkl_config *config, const char *mechanism, const char *user,
                        const char *password);

/* The server's certificate must come from `ca_file` and name the host. The rest may be NULL. */
int zkl_config_set_tls(zkl_config *config, const char *ca_file, const char *certificate_file,
                       const char *key_file, const char *key_password);

/* Adds an entry to the ACL of nodes and parents, written as in zkCli: "world:anyone:r",
 * "digest:ops:HASH:cdrwa", or "auth::cdrwa" for this client's own identity. */
int zkl_config_add_acl(zkl_config *config, const char *entry);

/* Callbacks then run in zkl_client_dispatch() and not on a library thread. */
void zkl_config_use_dispatch(zkl_config *config);

void zkl_config_on_session(zkl_config *config, zkl_session_fn *fn, void *arg);

/* Reports messages of `level` and more severe ones. The library is silent without this. */
void zkl_config_on_log(zkl_config *config, zkl_log_level level, zkl_log_fn *fn, void *arg);

/* Clients --------------------------------------------------------------------------------------*/

/* `servers` is "host[:port],...[/chroot]". Returns at once, and connects in the background.
 * `config` may be NULL. */
int zkl_client_open(const char *servers, const zkl_config *config, zkl_client **out);

/* Blocks until the client is connected. A timeout <= 0 means the connect timeout. */
int zkl_client_wait(zkl_client *client, int64_t timeout_ms);

/* Loses every hold, fails every acquire, runs the callbacks that are due and ends the session.
 * Locks, holds and observers that are still alive stay safe to use and must still be freed. */
void zkl_client_close(zkl_client *client);

/* The session timeout in force, which is the server's choice once connected, or an error. */
int64_t zkl_client_session_timeout(zkl_client *client);

/* With zkl_config_use_dispatch(): a descriptor, owned by the client, that is readable while
 * callbacks are due, and the call that runs them and returns their number. Errors are negative. */
int zkl_client_fd(zkl_client *client);
int zkl_client_dispatch(zkl_client *client);

/* Locks ----------------------------------------------------------------------------------------*/

/* Any thread may release a hold. */
int zkl_mutex_new(zkl_client *client, const char *path, zkl_lock **out);

/* A hold is owned by a thread, and counted. */
int zkl_reentrant_new(zkl_client *client, const char *path, zkl_lock **out);

/* Fair. Holds from the blocking calls are owned by a thread, and counted. */
int zkl_rwlock_new(zkl_client *client, const char *path, zkl_lock **out);

/* Fair; admits `permits` holders at once. */
int zkl_semaphore_new(zkl_client *client, const char *path, unsigned permits, zkl_lock **out);

/* A mutex that publishes `id`: acquire to campaign, and release to resign. */
int zkl_election_new(zkl_client *client, const char *path, const char *id, zkl_lock **out);

/* Takes all of `locks`, which share one client, or none, in an order that cannot deadlock. Any
 * thread may release a hold. The set keeps its members alive. */
int zkl_lockset_new(zkl_lock *const *locks, size_t count, zkl_lock **out);

/* The mutex that guards `key`, among `stripes` mutexes under `path`. */
int zkl_stripe_new(zkl_client *client, const char *path, unsigned stripes, const void *key,
                   size_t size, zkl_lock **out);

/* Which of `stripes` a key maps to; the same on every platform and in every release. */
unsigned zkl_stripe_index(unsigned stripes, const void *key, size_t size);

/* Holds keep their lock alive, so this may come before their release. */
void zkl_lock_free(zkl_lock *lock);

/* Settings of a lock. They return ZKL_EMISUSE once it has been acquired or has joined a set. */

/* Whose node names to use: "curator", "curator-rw", "curator-latch" or "kazoo". */
int zkl_lock_set_dialect(zkl_lock *lock, const char *dialect);

/* One line of UTF-8 that listings show beside the host and the process id. */
int zkl_lock_set_label(zkl_lock *lock, const char *label);

/* Node data to store in place of host, process id and label. */
int zkl_lock_set_data(zkl_lock *lock, const void *data, size_t size);

/* How many of a semaphore's permits each acquire through this handle takes, all or none. */
int zkl_lock_set_weight(zkl_lock *lock, unsigned permits);

/* A hold is lost after `hold_ms`, and its node goes `grace_ms` later if it is not released. */
int zkl_lock_set_max_hold(zkl_lock *lock, int64_t hold_ms, int64_t grace_ms);

typedef enum zkl_event {
    ZKL_EVENT_QUEUED,   /* the acquire has its place in the queue and must wait */
    ZKL_EVENT_SUSPECT,  /* no server answers; the hold is certain while zkl_check() says so */
    ZKL_EVENT_RESTORED, /* a server answers again, and the hold has survived */
    ZKL_EVENT_LOST,     /* stop the work, then release */
    ZKL_EVENT_REVOKE,   /* someone asks the holder to let go */
    ZKL_EVENT_RELEASED  /* the last event: the hold was released, or its client closed */
} zkl_event;

/* Borrows `hold` until it returns. */
typedef void zkl_event_fn(zkl_hold *hold, zkl_event event, void *arg);

/* Applies to the acquires that begin after it. */
void zkl_lock_on_event(zkl_lock *lock, zkl_event_fn *fn, void *arg);

/* Ends every pending and later acquire through this handle with ZKL_ECANCELED. Holds that were
 * granted, and other handles for the path, go on. */
void zkl_lock_cancel(zkl_lock *lock);

/* Whether this thread has a certain hold on the lock's path from a blocking acquire. A set's hold
 * counts for the set, and not for its members. */
bool zkl_lock_held(zkl_lock *lock) ZKL_MUST_USE;

/* Holds ----------------------------------------------------------------------------------------*/

typedef enum zkl_mode { ZKL_EXCLUSIVE, ZKL_SHARED } zkl_mode;

/* Block. A timeout <= 0 is a try, which waits only for the server's answer. The caller releases
 * *out once for each success. */
int zkl_acquire(zkl_lock *lock, int64_t timeout_ms, zkl_hold **out) ZKL_MUST_USE;
int zkl_acquire_shared(zkl_lock *lock, int64_t timeout_ms, zkl_hold **out) ZKL_MUST_USE;

/* Borrows `hold` until it returns. */
typedef void zkl_done_fn(zkl_hold *hold, int result, void *arg);

/* On an error `done` never runs. Otherwise *out is set first, `done` runs exactly once and never
 * inline, and the caller releases *out once whatever the result. Reentrant mutexes refuse it. */
int zkl_acquire_async(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms, zkl_done_fn *done,
                      void *arg, zkl_hold **out) ZKL_MUST_USE;

/* ZKL_OK only while the hold is certain. ZKL_EBUSY while its acquire is pending. No I/O. */
int zkl_check(const zkl_hold *hold) ZKL_MUST_USE;

/* For how many milliseconds the hold stays certain if no server answers again; 0 once it is not. */
int64_t zkl_time_left(const zkl_hold *hold);

/* The fencing token: above that of every earlier grant on the path if the hold is exclusive, and 0
 * before the grant. A set has one for each member's path; zkl_token() gives the lowest. */
int64_t zkl_token(const zkl_hold *hold);
int64_t zkl_token_of(const zkl_hold *hold, const zkl_lock *member);

/* Turns an exclusive hold on a read-write lock into a shared one, and lets no writer in between.
 * Does not wait for the server. */
int zkl_downgrade(zkl_hold *hold);

/* Blocks until the node is gone. ZKL_ELOST if the hold did not last until this call;
 * ZKL_EUNAVAILABLE if the delete goes on in the background. Consumes the handle unless the result
 * is ZKL_EMISUSE. */
int zkl_release(zkl_hold *hold);

typedef void zkl_released_fn(int result, void *arg);

/* The same without the wait; also cancels a pending acquire. After ZKL_OK, `done` (which may be
 * NULL) gets the result of the release. */
int zkl_release_async(zkl_hold *hold, zkl_released_fn *done, void *arg);

/* Keeps the handle valid for zkl_check(), past its release. It does not keep the lock held. */
zkl_hold *zkl_hold_ref(zkl_hold *hold);
void zkl_hold_unref(zkl_hold *hold);

/* Looking on. The calls that block wait for ZooKeeper up to the connect timeout. ----------------*/

typedef enum zkl_role {
    ZKL_ROLE_HOLDER,
    ZKL_ROLE_WAITER,
    ZKL_ROLE_RECORD /* what the zkl_once_*() calls keep for the path */
} zkl_role;

/* Made only by the library; later versions add members at the end. Its text is other people's:
 * escape it wherever it goes. Times are the ensemble's, in milliseconds since 1970. */
typedef struct zkl_entry {
    const char *path; /* the lock */
    const char *node; /* the node's path below the lock's */
    zkl_role role;
    zkl_mode mode;
    int64_t token;
    int64_t queued_ms; /* when it joined the queue; for a record, the latest claim */
    int64_t since_ms;  /* when the hold began, else 0; for a record, the latest success, else 0 */
    const char *host;  /* NULL if not published, as is the label */
    const char *label;
    int64_t pid;      /* 0 if not published */
    const char *data; /* the node's data, followed by a NUL */
    size_t data_size;
    unsigned permits; /* a semaphore's limit, if it is known, else 0 */
    bool revoked;     /* it has been asked to let go */
} zkl_entry;

#define ZKL_LIST_RECURSIVE 1U /* also every lock below the path, by path */

/* Blocks. Lists the holders and waiters of `path` in queue order. `flags` is 0, or those above. The
 * caller frees *out, which owns the entries. */
int zkl_list(zkl_client *client, const char *path, unsigned flags, zkl_listing **out);
size_t zkl_listing_count(const zkl_listing *listing);
const zkl_entry *zkl_listing_entry(const zkl_listing *listing, size_t index);
void zkl_listing_free(zkl_listing *listing);

#define ZKL_EVERY_HOLDER (-1)

/* Blocks. Asks the holder with `token`, which may be ZKL_EVERY_HOLDER, to let go. */
int zkl_revoke(zkl_client *client, const char *path, int64_t token);

/* Blocks. Deletes the node with `token`. If its holder is still at work, that makes two holders. */
int zkl_force_remove(zkl_client *client, const char *path, int64_t token);

/* Blocks. Gives the id of the election's leader, which the caller passes to free(), and its token
 * unless `token` is NULL. */
int zkl_leader(zkl_client *client, const char *path, int64_t *token, char **out);

/* `id` is borrowed, and NULL while nobody leads. */
typedef void zkl_leader_fn(const char *id, int64_t token, void *arg);

/* Reports who leads now, and each change, without taking part. A leader that comes and goes
 * quickly may be skipped. */
int zkl_observer_new(zkl_client *client, const char *path, zkl_leader_fn *fn, void *arg,
                     zkl_observer **out);

/* Once this returns, the callback runs no more. */
void zkl_observer_free(zkl_observer *observer);

/* Running once ---------------------------------------------------------------------------------*/

/* Block. Under an exclusive hold, claim a period or a key for this caller, or return ZKL_EDONE. A
 * run that failed or never finished may be claimed again, `retries` times. The period is the one
 * whose middle, at offset_ms + n * period_ms, is nearest to `fired_ms`: this host's wall clock,
 * since 1970, when the job was started. */
int zkl_once_per_period(zkl_hold *hold, int64_t fired_ms, int64_t period_ms, int64_t offset_ms,
                        unsigned retries, zkl_run **out) ZKL_MUST_USE;
int zkl_once_per_key(zkl_hold *hold, const char *key, unsigned retries, zkl_run **out) ZKL_MUST_USE;

/* Blocks. Records the outcome, and consumes `run` unless the result is ZKL_EMISUSE. Call it before
 * the release. */
int zkl_run_finish(zkl_run *run, bool succeeded);

/* Statistics -----------------------------------------------------------------------------------*/

typedef enum zkl_counter {
    ZKL_COUNT_ACQUIRES,   /* grants, without re-entries */
    ZKL_COUNT_TIMEOUTS,   /* acquires that ended in ZKL_EBUSY or ZKL_EUNAVAILABLE */
    ZKL_COUNT_LOSSES,     /* holds lost */
    ZKL_COUNT_RECONNECTS, /* connections after the first */
    ZKL_COUNT_REQUESTS,   /* requests sent to ZooKeeper */
    ZKL_COUNT_WAITERS,    /* acquires pending now */
    ZKL_COUNT_HOLDS       /* holds certain now */
} zkl_counter;

typedef enum zkl_timing { ZKL_TIME_WAITING, ZKL_TIME_HOLDING } zkl_timing;

/* Bucket i counts times under 2^i microseconds that fit no earlier bucket; the last has no end. */
#define ZKL_BUCKETS 40

uint64_t zkl_client_count(zkl_client *client, zkl_counter counter);
int zkl_client_timings(zkl_client *client, zkl_timing timing, uint64_t buckets[ZKL_BUCKETS]);

#undef ZKL_MUST_USE

#ifdef __cplusplus
}
#endif

#endif
