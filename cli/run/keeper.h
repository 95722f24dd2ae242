/* The process that has the ZooKeeper session. It takes the lock (admission.c), watches over the job
 * (supervision.c), and lets go. */
#ifndef CLI_RUN_KEEPER_H
#define CLI_RUN_KEEPER_H

#include "job.h"
#include "lease.h"
#include "options.h"
#include "signals.h"

/* The keeper's ends of two pipes. It sends one verdict, and before that perhaps one byte: a roll
 * call, which the front answers once it has relayed every signal that it has had. */
struct front_line {
    int out;
    int in;
};

enum roll_call { ROLL_NOT_CALLED, ROLL_CALLED, ROLL_ANSWERED };

struct verdict {
    int status;
    int fatal_signal; /* behind the status, or 0 */
    bool lingers;     /* the keeper stays, for descendants that keep the lock */
};

struct keeper {
    const struct options *options;
    const struct signals *signals;
    struct front_line front;
    bool has_front; /* it has neither returned nor died */
    enum roll_call roll_call;
    int listener; /* for nested zklocks; -1 until the job starts */
    bool nested;  /* an ancestor holds the path, so a wait would never end */
    struct verdict verdict;
    struct job job;
    struct lease lease;

    zkl_client *client;
    zkl_lock *lock;
    zkl_hold *hold;
    zkl_run *run;
    int64_t waited;
    int answer;
    bool answered; /* the acquire has ended */
    bool hurried;  /* its timeout may be shorter than a round trip */
    bool queued;
    bool revoked;
};

_Noreturn void keeper_run(const struct options *options, const zkl_config *config,
                          const struct signals *signals, struct front_line front, bool nested);

/* Sleeps until something happens or `timeout` has passed, runs the library's callbacks, and notices
 * the death of the front. */
void keeper_wait(struct keeper *keeper, int timeout);

void keeper_call_roll(struct keeper *keeper);

/* Lets the front return, and stays behind. */
void keeper_linger(struct keeper *keeper);

/* Gets the lock, and the period or key. If the job must not start, returns false with the verdict
 * set. */
bool keeper_admit(struct keeper *keeper, const zkl_config *config);

/* Runs the job, and returns with the verdict set once the lock may go. */
void keeper_supervise(struct keeper *keeper);

#endif
