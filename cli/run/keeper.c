#include "keeper.h"

#include "report.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void silence(int descriptor)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (nothing >= 0) {
        dup2(nothing, descriptor);
        close(nothing);
    }
}

/* Whoever reads the caller's pipes must not have to wait for a keeper that lingers. Our own
 * descriptors are the ones that are closed on exec. */
static void close_inherited_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");

    silence(STDIN_FILENO);
    silence(STDOUT_FILENO);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
    closedir(directory);
}

static bool prepare(struct keeper *keeper)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        !job_prepare(&keeper->job, keeper->options, keeper->signals))
        return false;

    /* Out of reach of the terminal, so that the lock outlasts Ctrl-Z. */
    setsid();
    prctl(PR_SET_NAME, "zklock-keeper");
    close_inherited_descriptors();
    return true;
}

static void tell_front(struct keeper *keeper, const void *message, size_t size)
{
    if (keeper->has_front && write(keeper->front.out, message, size) < 0)
        keeper->has_front = false;
}

static void hear_front(struct keeper *keeper)
{
    char answer;

    if (read(keeper->front.in, &answer, sizeof answer) == sizeof answer)
        keeper->roll_call = ROLL_ANSWERED;
    else
        keeper->has_front = false;
}

static void give_verdict(struct keeper *keeper)
{
    tell_front(keeper, &keeper->verdict, sizeof keeper->verdict);
    keeper->has_front = false;
}

void keeper_call_roll(struct keeper *keeper)
{
    keeper->roll_call = ROLL_CALLED;
    tell_front(keeper, "?", 1);
}

void keeper_wait(struct keeper *keeper, int timeout)
{
    enum { FRONT, LIBRARY, SIGNALS, TIES, NESTED, SOURCES };
    struct pollfd events[SOURCES] = {
        [FRONT] = {.fd = keeper->has_front ? keeper->front.in : -1, .events = POLLIN},
        [LIBRARY] = {.fd = zkl_client_fd(keeper->client), .events = POLLIN},
        [SIGNALS] = {.fd = keeper->signals->descriptor, .events = POLLIN},
        [TIES] = {.fd = keeper->job.started ? keeper->job.ties : -1, .events = POLLIN},
        [NESTED] = {.fd = keeper->listener, .events = POLLIN},
    };

    poll(events, SOURCES, timeout);
    if (events[FRONT].revents != 0)
        hear_front(keeper);
    if (events[LIBRARY].revents != 0)
        zkl_client_dispatch(keeper->client);
}

void keeper_linger(struct keeper *keeper)
{
    /* Nor should the caller's directory stay busy. */
    if (chdir("/") != 0)
        fail_system("leave the working directory");
    silence(STDERR_FILENO);
    keeper->verdict.lingers = true;
    give_verdict(keeper);
}

static void record_run(struct keeper *keeper, bool succeeded)
{
    if (keeper->run && zkl_run_finish(keeper->run, succeeded) != ZKL_OK)
        say(stderr, "the outcome of this run was not recorded, so it counts as failed: %s",
            zkl_error_detail());
}

/* The end of the session removes the node, which saves the commit of a release. */
static void let_go(struct keeper *keeper)
{
    /* The close fails a pending acquire, which must not change the verdict. */
    keeper->answered = true;
    zkl_client_close(keeper->client);
    if (keeper->hold)
        zkl_release(keeper->hold);
    zkl_lock_free(keeper->lock);
}

void keeper_run(const struct options *options, const zkl_config *config,
                const struct signals *signals, struct front_line front, bool nested)
{
    struct keeper keeper = {.options = options,
                            .signals = signals,
                            .front = front,
                            .has_front = true,
                            .listener = -1,
                            .nested = nested};

    if (!prepare(&keeper)) {
        keeper.verdict.status = fail_system("start the command's process");
    } else if (keeper_admit(&keeper, config)) {
        keeper_supervise(&keeper);
        record_run(&keeper, keeper.verdict.status == 0);
    } else {
        job_abandon(&keeper.job);
        record_run(&keeper, false);
    }
    let_go(&keeper);
    give_verdict(&keeper);
    exit(0);
}
