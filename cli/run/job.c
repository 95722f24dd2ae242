#include "job.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Scripts take the descriptors up to 9 for their own redirections. */
enum { LOWEST_TIE = 10 };

/* Ties leave this many. A keeper without descriptors could not find the processes to stop. */
enum { KEEPERS_OWN_DESCRIPTORS = 32 };

struct start {
    int64_t token;
    int64_t waited;
};

void job_pass_on(int tie)
{
    if (fcntl(tie, F_DUPFD, LOWEST_TIE) < 0)
        _exit(fail_system("pass the lock's descriptor to the command"));
}

void job_execute(const struct options *options, int64_t token)
{
    const char *program = options->command[0];
    char token_text[24];

    snprintf(token_text, sizeof token_text, "%" PRId64, token);
    if (setenv("ZKLOCK_PATH", options->path, true) != 0 ||
        setenv("ZKLOCK_TOKEN", token_text, true) != 0)
        _exit(fail_system("set the command's environment"));
    if (options->verbose)
        say(stdout, "executing %s", program);
    execvp(program, options->command);

    const char *mend = "check its name, its mode, its #! line and PATH";
    if (strchr(program, ' ') && options->command != options->shell_command)
        mend = "put -c before a command that is one string";
    _exit(
        fail(EXIT_CANNOT_EXECUTE, "failed to execute %s: %s; %s", program, strerror(errno), mend));
}

static _Noreturn void wait_and_execute(const struct options *options, const struct signals *signals,
                                       int gate, int tie)
{
    struct start start;

    /* Should both wrappers be killed at once, the kernel still ends the command itself. */
    pid_t keeper = getppid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (read(gate, &start, sizeof start) != sizeof start || getppid() != keeper)
        _exit(EXIT_LOST);

    if (!options->close)
        job_pass_on(tie);
    signals_restore(signals);
    if (options->verbose)
        say(stdout, "getting lock took %.6f seconds", (double)start.waited / 1000);
    job_execute(options, start.token);
}

bool job_prepare(struct job *job, const struct options *options, const struct signals *signals)
{
    int gate[2];
    int tie[2];

    *job = (struct job){.ties = epoll_create1(EPOLL_CLOEXEC)};
    if (job->ties < 0 || pipe2(gate, O_CLOEXEC) != 0 || pipe2(tie, O_CLOEXEC) != 0 ||
        !job_tie(job, tie[1]))
        return false;
    job->command = fork();
    if (job->command == 0) {
        close(gate[1]);
        wait_and_execute(options, signals, gate[0], tie[0]);
    }
    close(gate[0]);
    close(tie[0]);
    job->gate = gate[1];
    return job->command > 0;
}

void job_start(struct job *job, int64_t token, int64_t waited)
{
    struct start start = {token, waited};

    /* The write fails only if the process has been killed, which job_update() will find. */
    if (write(job->gate, &start, sizeof start) != sizeof start)
        kill(job->command, SIGKILL);
    close(job->gate);
    job->started = true;
}

void job_abandon(struct job *job)
{
    kill(job->command, SIGKILL);
    waitpid(job->command, NULL, 0);
}

void job_relay(const struct job *job, struct received_signal received)
{
    if (!received.reached_command && !job->ended)
        kill(job->command, received.number);
}

bool job_tie(struct job *job, int descriptor)
{
    /* With no events asked for, epoll reports only that the other end is gone. */
    struct epoll_event event = {.data.fd = descriptor};

    if (job->tie_count + KEEPERS_OWN_DESCRIPTORS >= sysconf(_SC_OPEN_MAX)) {
        errno = EMFILE;
        return false;
    }
    if (epoll_ctl(job->ties, EPOLL_CTL_ADD, descriptor, &event) != 0)
        return false;
    job->tie_count++;
    return true;
}

void job_update(struct job *job)
{
    struct epoll_event event;
    int wait_status;
    pid_t reaped;

    while ((reaped = waitpid(-1, &wait_status, WNOHANG | __WALL)) > 0) {
        if (reaped == job->command && !job->ended) {
            job->ended = true;
            job->wait_status = wait_status;
        }
    }
    job->gone = reaped < 0 && errno == ECHILD;

    /* After the reaping, since a process closes its descriptors before it can be reaped. */
    while (epoll_wait(job->ties, &event, 1, 0) == 1) {
        epoll_ctl(job->ties, EPOLL_CTL_DEL, event.data.fd, NULL);
        close(event.data.fd);
        job->tie_count--;
    }
}

int job_fatal_signal(const struct job *job)
{
    return job->ended && WIFSIGNALED(job->wait_status) ? WTERMSIG(job->wait_status) : 0;
}

int job_status(const struct job *job)
{
    int fatal_signal = job_fatal_signal(job);

    return fatal_signal != 0 ? EXIT_SIGNALED + fatal_signal : WEXITSTATUS(job->wait_status);
}
