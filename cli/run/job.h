/* The command and its descendants, as the keeper sees them. */
#ifndef CLI_RUN_JOB_H
#define CLI_RUN_JOB_H

#include "options.h"
#include "signals.h"

struct job {
    pid_t command;
    int gate; /* the command's process waits here for the token */
    int ties; /* an epoll set of the descriptors by which descendants keep the lock */
    int tie_count;
    bool started;
    bool ended; /* the command itself has ended */
    int wait_status;
    bool gone; /* no descendant is left either */
};

/* Forks the command's process, which waits for job_start(). Coming before the client is opened and
 * before the keeper leaves the caller's process group, it inherits nothing but the caller's. */
bool job_prepare(struct job *job, const struct options *options, const struct signals *signals);

void job_start(struct job *job, int64_t token, int64_t waited);

/* Ends a process that was prepared and never started. */
void job_abandon(struct job *job);

/* Passes a signal to the command, unless that has had it or has ended. */
void job_relay(const struct job *job, struct received_signal received);

/* Takes over `descriptor`, and counts it as a tie until its other end is closed everywhere. If
 * there is no room for it, returns false and leaves it to the caller. */
bool job_tie(struct job *job, int descriptor);

/* Takes note of the processes that have ended and the ties that were closed. */
void job_update(struct job *job);

/* The command's exit status, as a shell gives it. */
int job_status(const struct job *job);

/* The signal that ended the command, or 0. */
int job_fatal_signal(const struct job *job);

/* Lets the command inherit its end of a tie. */
void job_pass_on(int tie);

/* Replaces this process with the command. */
_Noreturn void job_execute(const struct options *options, int64_t token);

#endif
