#include "zk/descriptors.h"

#include <fcntl.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

void descriptors_before_open(struct free_descriptors *candidates)
{
    int *numbers = candidates->numbers;
    size_t room = sizeof candidates->numbers / sizeof *numbers;
    int next = eventfd(0, EFD_CLOEXEC);
    for (candidates->count = 0; next >= 0;) {
        numbers[candidates->count++] = next;
        next = candidates->count < room ? fcntl(next, F_DUPFD_CLOEXEC, 0) : -1;
    }
    for (size_t i = 0; i < candidates->count; i++)
        close(numbers[i]);
}

static bool is_like_the_pipe(int descriptor)
{
    return fcntl(descriptor, F_GETFD) == 0 && (fcntl(descriptor, F_GETFL) & O_NONBLOCK) &&
           fcntl(descriptor, F_GETPIPE_SZ) > 0;
}

/* If another thread has just made such a pipe too, both are left alone: a child that inherits ours
 * comes to no harm, while one that misses the program's might. */
void descriptors_after_open(const struct free_descriptors *candidates)
{
    int ends[2];
    size_t found = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (is_like_the_pipe(candidates->numbers[i]) && found++ < 2)
            ends[found - 1] = candidates->numbers[i];
    }
    for (size_t i = 0; found == 2 && i < found; i++)
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
}

/* Since 3.6 a handle begins with a pointer to its zsock_t, which is a public type. */
const volatile int *descriptors_socket_of(zhandle_t *handle)
{
    return &(*(zsock_t **)(void *)handle)->sock;
}

/* Only the option knows the peer of a socket that is still connecting. It wants the exact size. */
static bool find_peer(int socket, struct sockaddr *peer, socklen_t *size)
{
    return getpeername(socket, peer, size) == 0 ||
           (getsockname(socket, peer, size) == 0 &&
            getsockopt(socket, SOL_SOCKET, SO_PEERNAME, peer, size) == 0);
}

/* The I/O thread may close the socket at any time, and the program reuse its number. */
static bool leads_to(int socket, const struct address *server)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    return find_peer(socket, (struct sockaddr *)&peer, &size) &&
           address_matches(server, (struct sockaddr *)&peer, size);
}

void descriptors_protect_socket(zhandle_t *handle, const struct address *server)
{
    int socket = *descriptors_socket_of(handle);
    if (leads_to(socket, server))
        fcntl(socket, F_SETFD, FD_CLOEXEC);
}

int descriptors_borrow_socket(zhandle_t *handle, const struct address *server)
{
    int socket = *descriptors_socket_of(handle);
    int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0 || (leads_to(copy, server) && *descriptors_socket_of(handle) == socket))
        return copy;
    close(copy);
    return -1;
}

/* The copy pins the socket while we make sure of it. A process with no descriptor to spare must
 * get off a silent server too, and then the number has to do. */
void descriptors_shut_socket(zhandle_t *handle, const struct address *server)
{
    int copy = descriptors_borrow_socket(handle, server);
    int socket = *descriptors_socket_of(handle);
    if (copy >= 0) {
        shutdown(copy, SHUT_RDWR);
        close(copy);
    } else if (leads_to(socket, server) && *descriptors_socket_of(handle) == socket) {
        shutdown(socket, SHUT_RDWR);
    }
}
