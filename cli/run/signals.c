#include "signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

enum { REACHED_COMMAND = 0x7a6b };

bool signals_capture(struct signals *signals)
{
    static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t captured;

    sigprocmask(SIG_SETMASK, NULL, &signals->caller_mask);
    sigemptyset(&captured);
    for (size_t i = 0; i < sizeof relayed / sizeof *relayed; i++) {
        struct sigaction action;
        sigaction(relayed[i], NULL, &action);
        if (action.sa_handler != SIG_IGN && !sigismember(&signals->caller_mask, relayed[i]))
            sigaddset(&captured, relayed[i]);
    }

    /* While SIGCHLD is ignored, children vanish without a status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->caller_child_action);
    sigaddset(&captured, SIGCHLD);

    sigprocmask(SIG_BLOCK, &captured, NULL);
    signals->descriptor = signalfd(-1, &captured, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals->descriptor >= 0;
}

void signals_restore(const struct signals *signals)
{
    sigaction(SIGCHLD, &signals->caller_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->caller_mask, NULL);
}

void signals_die_of_interrupt(const struct signals *signals)
{
    signals_restore(signals);
    raise(SIGINT);
}

static bool reached_command(const struct signalfd_siginfo *info)
{
    if (info->ssi_code == SI_QUEUE)
        return info->ssi_int == REACHED_COMMAND;

    /* A terminal that hangs up tells only the leader of its session. */
    bool only_us = info->ssi_signo == SIGHUP && getsid(0) == getpid();
    return info->ssi_code == SI_KERNEL && !only_us;
}

bool signals_next(const struct signals *signals, struct received_signal *out)
{
    struct signalfd_siginfo info;

    do {
        if (read(signals->descriptor, &info, sizeof info) != sizeof info)
            return false;
    } while (info.ssi_signo == SIGCHLD);
    *out = (struct received_signal){(int)info.ssi_signo, reached_command(&info)};
    return true;
}

void signals_relay(pid_t process, struct received_signal received)
{
    if (received.reached_command)
        sigqueue(process, received.number, (union sigval){.sival_int = REACHED_COMMAND});
    else
        kill(process, received.number);
}

bool signal_asks_to_end(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}
