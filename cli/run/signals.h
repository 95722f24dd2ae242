/* zklock installs no handlers and reads its signals from a descriptor, so that the command can have
 * the caller's mask and dispositions. */
#ifndef CLI_RUN_SIGNALS_H
#define CLI_RUN_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct signals {
    sigset_t caller_mask;
    struct sigaction caller_child_action;
    int descriptor; /* after fork() it gives each process its own signals */
};

struct received_signal {
    int number;
    bool reached_command; /* the terminal sent it to the whole process group */
};

bool signals_capture(struct signals *signals);
void signals_restore(const struct signals *signals);

/* A shell leaves its loop or script on Ctrl-C only if its child dies of the signal. */
void signals_die_of_interrupt(const struct signals *signals);

/* Gives the next signal that is meant for the command. SIGCHLD only wakes the caller's poll(). */
bool signals_next(const struct signals *signals, struct received_signal *out);

/* Hands a signal to signals_next() in another process. */
void signals_relay(pid_t process, struct received_signal received);

/* Whether a signal is a request to end, and not a private message like SIGUSR1. */
bool signal_asks_to_end(int number);

#endif
