/* Adds a round trip to TCP connections on loopback.
 *
 *     relay DELAY_US PORT...
 *
 * Prints a port that leads to each PORT, and runs until its standard input ends.
 *
 * Requests wait for the whole delay and replies pass at once. No client can tell that from half
 * the delay each way, and it takes half the timers. Each chunk waits on its own, so requests that
 * were pipelined stay pipelined; and since all wait equally long, one queue keeps them in order. */
#include "common.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

enum { MAX_DESCRIPTORS = 4096, MAX_EVENTS = 64, MAX_CHUNK = 256 * 1024 };

struct endpoint {
    enum { LISTENER, CLIENT, SERVER } role;
    int port;   /* where a listener leads */
    int other;  /* the other half of a connection */
    bool ended; /* its end of stream has been passed on */
};

struct chunk {
    struct chunk *prev, *next;
    int64_t due_ns;
    int source;
    size_t size; /* 0 for the end of the stream */
    char bytes[];
};

static struct endpoint endpoints[MAX_DESCRIPTORS];
static struct chunk *delayed;
static int64_t delay_ns;
static int poller;

static int checked(int result, const char *call)
{
    if (result < 0)
        err(EXIT_FAILURE, "%s", call);
    return result;
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static void watch(int descriptor)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = descriptor};

    checked(epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event), "epoll_ctl");
}

static void add_endpoint(int descriptor, struct endpoint endpoint)
{
    const int on = 1;

    if (descriptor >= MAX_DESCRIPTORS)
        errx(EXIT_FAILURE, "too many connections");
    checked(setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
    endpoints[descriptor] = endpoint;
    watch(descriptor);
}

static int listen_for(int port)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");

    checked(bind(listener, (struct sockaddr *)&address, size), "bind");
    checked(listen(listener, SOMAXCONN), "listen");
    checked(getsockname(listener, (struct sockaddr *)&address, &size), "getsockname");
    add_endpoint(listener, (struct endpoint){.role = LISTENER, .port = port});
    return ntohs(address.sin_port);
}

static void admit(int listener)
{
    struct sockaddr_in address = loopback(endpoints[listener].port);
    int client = checked(accept(listener, NULL, NULL), "accept");
    int server = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");

    checked(connect(server, (struct sockaddr *)&address, sizeof address), "connect");
    add_endpoint(client, (struct endpoint){.role = CLIENT, .other = server});
    add_endpoint(server, (struct endpoint){.role = SERVER, .other = client});
}

/* Descriptors stay open until both directions have ended, so no chunk outlives its connection. A
 * send that fails needs no care: the broken socket also ends its own stream. */
static void pass_on(int source, const char *bytes, size_t size)
{
    int target = endpoints[source].other;

    if (size > 0) {
        send(target, bytes, size, MSG_NOSIGNAL);
    } else if (endpoints[target].ended) {
        close(source);
        close(target);
    } else {
        endpoints[source].ended = true;
        shutdown(target, SHUT_WR);
    }
}

static void delay(int source, const char *bytes, size_t size, int64_t arrived_ns)
{
    struct chunk *chunk = allocated(malloc(sizeof *chunk + size));

    *chunk = (struct chunk){.due_ns = arrived_ns + delay_ns, .source = source, .size = size};
    memcpy(chunk->bytes, bytes, size);
    DL_APPEND(delayed, chunk);
}

static void receive(int source, int64_t arrived_ns)
{
    static char bytes[MAX_CHUNK];
    ssize_t size = recv(source, bytes, sizeof bytes, 0);

    if (size <= 0) {
        size = 0;
        checked(epoll_ctl(poller, EPOLL_CTL_DEL, source, NULL), "epoll_ctl");
    }
    if (endpoints[source].role == CLIENT)
        delay(source, bytes, size, arrived_ns);
    else
        pass_on(source, bytes, size);
}

/* Returns how long the next chunk must still wait, or NULL if there is none. */
static struct timespec *pass_on_what_is_due(struct timespec *wait)
{
    struct chunk *chunk, *next;

    DL_FOREACH_SAFE (delayed, chunk, next) {
        int64_t left_ns = chunk->due_ns - now_ns();

        if (left_ns > 0) {
            *wait = to_timespec(left_ns);
            return wait;
        }
        pass_on(chunk->source, chunk->bytes, chunk->size);
        DL_DELETE(delayed, chunk);
        free(chunk);
    }
    return NULL;
}

static void serve(void)
{
    for (;;) {
        struct epoll_event events[MAX_EVENTS];
        struct timespec wait;
        int count = epoll_pwait2(poller, events, MAX_EVENTS, pass_on_what_is_due(&wait), NULL);
        int64_t arrived_ns = now_ns();

        if (count < 0 && errno != EINTR)
            err(EXIT_FAILURE, "epoll_pwait2");
        for (int i = 0; i < count; i++) {
            int descriptor = events[i].data.fd;

            if (descriptor == STDIN_FILENO)
                return;
            if (endpoints[descriptor].role == LISTENER)
                admit(descriptor);
            else
                receive(descriptor, arrived_ns);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: relay DELAY_US PORT...");
    delay_ns = parse_count(argv[1]) * NS_PER_US;
    /* Linux would otherwise let each timer be 50 microseconds late. */
    checked(prctl(PR_SET_TIMERSLACK, 1UL), "prctl");
    poller = checked(epoll_create1(0), "epoll_create1");
    watch(STDIN_FILENO);
    for (int i = 2; i < argc; i++)
        printf("%d%c", listen_for((int)parse_count(argv[i])), i + 1 < argc ? ' ' : '\n');
    fflush(stdout);
    serve();
    return EXIT_SUCCESS;
}
