#include "front.h"

#include "duration.h"
#include "keeper.h"
#include "nesting.h"
#include "reentry.h"
#include "report.h"
#include "tree.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct front {
    struct signals signals;
    struct process_list bystanders; /* children from before exec(), as with `> >(tee log)` */
    pid_t keeper;
    int verdicts;
    int answers;
    bool interrupted;
};

/* The keeper's verdict or death must get through to a front that Ctrl-Z has stopped. */
static bool continue_when_readable(int descriptor)
{
    return fcntl(descriptor, F_SETOWN, getpid()) == 0 &&
           fcntl(descriptor, F_SETSIG, SIGCONT) == 0 && fcntl(descriptor, F_SETFL, O_ASYNC) == 0;
}

static bool has_children(void)
{
    siginfo_t info;

    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool start_keeper(struct front *front, const struct options *options,
                         const zkl_config *config, bool nested)
{
    int verdicts[2];
    int answers[2];

    /* O_DIRECT keeps the messages of a pipe apart. */
    if (!signals_capture(&front->signals) || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        pipe2(verdicts, O_CLOEXEC | O_DIRECT) != 0 || pipe2(answers, O_CLOEXEC) != 0 ||
        !continue_when_readable(verdicts[0]))
        return false;
    if (has_children())
        front->bystanders = tree_list(NULL);
    front->keeper = fork();
    if (front->keeper == 0) {
        close(verdicts[0]);
        close(answers[1]);
        keeper_run(options, config, &front->signals, (struct front_line){verdicts[1], answers[0]},
                   nested);
    }

    /* The reading end of the answers stays open here too, so that none can raise SIGPIPE. */
    close(verdicts[1]);
    front->verdicts = verdicts[0];
    front->answers = answers[1];
    return front->keeper > 0;
}

static void relay_signals(struct front *front)
{
    struct received_signal received;

    while (signals_next(&front->signals, &received)) {
        front->interrupted |= received.number == SIGINT;
        signals_relay(front->keeper, received);
    }
}

static void await_keeper(struct front *front)
{
    struct pollfd events[] = {{.fd = front->verdicts, .events = POLLIN},
                              {.fd = front->signals.descriptor, .events = POLLIN}};

    while (events[0].revents == 0) {
        poll(events, sizeof events / sizeof *events, -1);
        relay_signals(front);
    }
}

/* Returns false if the keeper died without one. */
static bool await_verdict(struct front *front, struct verdict *out)
{
    struct verdict message;
    ssize_t size;

    do {
        await_keeper(front);
        size = read(front->verdicts, &message, sizeof message);
    } while (size == 1 && write(front->answers, "!", 1) == 1);
    if (size == sizeof message)
        *out = message;
    return size == sizeof message;
}

/* Only the keeper knew how much of the lease is left, so there is no grace. */
static void kill_job(const struct front *front)
{
    int64_t began = boot_time();
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    while (tree_signal(SIGKILL, &front->bystanders) > 0) {
        poll(NULL, 0, tree_sweep_pause(boot_time() - began));
        while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
            continue;
    }
}

static int wrap(const struct options *options, const zkl_config *config, bool nested)
{
    struct front front = {0};
    struct verdict verdict = {.status = EXIT_LOST};

    if (!start_keeper(&front, options, config, nested)) {
        verdict.status = fail_system("start the keeper");
    } else if (!await_verdict(&front, &verdict)) {
        kill_job(&front);
        say(stderr,
            "the keeper of %s died, so the command was killed; the lock is free once its "
            "session expires",
            options->path);
    } else if (!verdict.lingers) {
        waitpid(front.keeper, NULL, 0);
    }
    free(front.bystanders.items);
    if (front.interrupted && verdict.fatal_signal == SIGINT)
        signals_die_of_interrupt(&front.signals);
    return verdict.status;
}

int front_run(const struct options *options, const zkl_config *config)
{
    struct enclosing_hold enclosing;
    int tie;

    if (!tree_is_visible())
        return fail(EXIT_CONFIGURATION, "/proc does not show this PID namespace, so the command "
                                        "could not be stopped; mount it");
    int status = nesting_find(options, config, &enclosing, &tie);
    if (status != 0)
        return status;
    if (enclosing.token == 0)
        return wrap(options, config, false);
    if (options->reenter)
        return reentry_run(options, &enclosing, tie);
    close(tie);
    return wrap(options, config, true);
}
