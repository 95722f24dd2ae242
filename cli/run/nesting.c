#include "nesting.h"

#include "connection.h"
#include "duration.h"
#include "entry.h"
#include "report.h"
#include "tree.h"

#include <limits.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* Makes a socket, and binds or connects it to the name of `keeper`. The name is abstract, so it
 * needs no directory and goes with its process. */
static int attach(pid_t keeper, bool listening)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat pid_namespace = {0};

    stat("/proc/self/ns/pid", &pid_namespace);
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "zklock/1/%ju/%d",
                          (uintmax_t)pid_namespace.st_ino, keeper);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    const struct sockaddr *name = (const struct sockaddr *)&address;

    int endpoint = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (endpoint < 0)
        return -1;
    if (listening ? bind(endpoint, name, size) == 0 && listen(endpoint, SOMAXCONN) == 0
                  : connect(endpoint, name, size) == 0)
        return endpoint;
    close(endpoint);
    return -1;
}

static pid_t peer_of(int connection)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;

    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer.pid;
}

static bool is_our_descendant(pid_t process)
{
    while (process > 0 && process != getpid())
        process = tree_parent_of(process);
    return process > 0;
}

int nesting_listen(void)
{
    return attach(getpid(), true);
}

void nesting_answer(int listener, struct enclosing_hold hold, struct job *job)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

    if (connection < 0)
        return;
    hold.tied = false;
    if (is_our_descendant(peer_of(connection))) {
        hold.tied = job_tie(job, connection);
        send(connection, &hold, sizeof hold, MSG_NOSIGNAL);
    }
    if (!hold.tied)
        close(connection);
}

struct search {
    const struct options *options;
    const zkl_config *config;
    zkl_listing *listing; /* made when the first keeper has answered */
};

static int list_own_path(struct search *search)
{
    zkl_client *client;
    int status = connection_open(search->options, search->config, &client);

    if (status != 0)
        return status;
    status = connection_list(search->options, client, &search->listing);
    zkl_client_close(client);
    return status;
}

/* Another ensemble may give out the same token, but hardly to the same process id as well. */
static bool is_listed(const zkl_listing *listing, pid_t keeper, const struct enclosing_hold *hold)
{
    const zkl_entry *entry = contender_with_token(listing, hold->token);

    return entry && (entry->pid == keeper || (entry->revoked && hold->ending));
}

static int ask(struct search *search, pid_t keeper, int connection, struct enclosing_hold *out)
{
    struct pollfd answer = {.fd = connection, .events = POLLIN};
    struct enclosing_hold hold;

    if (peer_of(connection) != keeper)
        return 0;
    if (poll(&answer, 1, (int)earlier(search->options->connect_timeout, INT_MAX)) != 1)
        return fail(EXIT_LOST,
                    "the enclosing zklock (pid %d) does not answer; see if it is stopped", keeper);
    if (recv(connection, &hold, sizeof hold, 0) != sizeof hold)
        return 0;

    int status = search->listing ? 0 : list_own_path(search);
    if (status == 0 && is_listed(search->listing, keeper, &hold))
        *out = hold;
    return status;
}

int nesting_find(const struct options *options, const zkl_config *config,
                 struct enclosing_hold *out, int *tie)
{
    struct search search = {options, config, NULL};
    int status = 0;

    *out = (struct enclosing_hold){0};
    for (pid_t ancestor = getppid(); ancestor > 0 && status == 0;
         ancestor = tree_parent_of(ancestor)) {
        *tie = attach(ancestor, false);
        if (*tie < 0)
            continue;
        status = ask(&search, ancestor, *tie, out);
        if (out->token != 0)
            break;
        close(*tie);
    }
    zkl_listing_free(search.listing);
    return status;
}
