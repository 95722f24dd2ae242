#include "zk/tunnel.h"

#include "zk/tls.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
    ARRIVAL_TIMEOUT_MS = 2000, /* the other thread is ours and has nothing else to do */
    MAX_STRANGERS = 8,
};

struct end {
    int socket;
    BIO *stream;
    int awaited; /* what to poll for */
};

struct flow {
    struct end *from;
    struct end *to;
    int size;
    int sent;
    char buffer[SSL3_RT_MAX_PLAIN_LENGTH];
};

struct tunnel {
    int listener;
    struct end client;
    struct end server;
    pthread_t thread;
    bool running;
    struct fault failure;
    atomic_bool failed;
};

/* The tunnel's thread --------------------------------------------------------------------------*/

/* After a read or a write that moved nothing: false if `end` is closed for good. */
static bool await(struct end *end)
{
    end->awaited |= BIO_should_read(end->stream) ? POLLIN : POLLOUT;
    return BIO_should_retry(end->stream);
}

/* Goes on until a socket would block, since OpenSSL may hold bytes that poll() cannot see. Returns
 * the end that has closed, if one has. */
static struct end *pump(struct flow *flow)
{
    for (;;) {
        while (flow->sent < flow->size) {
            int count =
                BIO_write(flow->to->stream, flow->buffer + flow->sent, flow->size - flow->sent);
            if (count <= 0)
                return await(flow->to) ? NULL : flow->to;
            flow->sent += count;
        }
        int count = BIO_read(flow->from->stream, flow->buffer, sizeof flow->buffer);
        if (count <= 0)
            return await(flow->from) ? NULL : flow->from;
        flow->size = count;
        flow->sent = 0;
    }
}

/* A server that refuses us says why and hangs up, which a write may be the first to notice. */
static struct end *hear_last_words(struct flow *replies)
{
    int first_error = errno;
    pump(replies);
    errno = first_error;
    return replies->from;
}

/* Returns the end that closed first. */
static struct end *carry(struct end *client, struct end *server)
{
    struct flow replies = {.from = server, .to = client};
    struct flow requests = {.from = client, .to = server};
    for (;;) {
        client->awaited = server->awaited = 0;
        struct end *closed = pump(&requests);
        if (closed == client)
            return client;

        if (closed)
            return hear_last_words(&replies);
        closed = pump(&replies);
        if (closed)
            return closed;

        struct pollfd sockets[] = {
            {.fd = client->socket, .events = (short)client->awaited},
            {.fd = server->awaited ? server->socket : -1, .events = (short)server->awaited}};
        poll(sockets, 2, -1);
        if (sockets[0].revents & (POLLHUP | POLLERR))
            return client;
    }
}

static void *run(void *arg)
{
    struct tunnel *tunnel = arg;
    struct end *closed = carry(&tunnel->client, &tunnel->server);
    if (closed == &tunnel->server && BIO_number_read(closed->stream) == 0) {
        tls_explain(closed->stream, &tunnel->failure);
        tunnel->failed = true;
    }
    shutdown(tunnel->client.socket, SHUT_RDWR);
    shutdown(tunnel->server.socket, SHUT_RDWR);
    return NULL;
}

/* Its owner's thread ---------------------------------------------------------------------------*/

static int system_failure(struct fault *fault, const char *step)
{
    return fault_set(fault, ZKL_EUNAVAILABLE, "cannot %s: %s", step, strerrordesc_np(errno));
}

static void send_without_delay(int socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static int open_entrance(struct tunnel *tunnel, struct address *entrance, struct fault *fault)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    tunnel->listener = socket(AF_INET, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (tunnel->listener < 0 || bind(tunnel->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(tunnel->listener, MAX_STRANGERS) != 0 ||
        getsockname(tunnel->listener, (struct sockaddr *)&address, &size) != 0)
        return system_failure(fault, "listen on loopback, which TLS needs");
    return address_from(entrance, (struct sockaddr *)&address, size) ? ZKL_OK
                                                                     : fault_no_memory(fault);
}

static int dial(struct end *end, struct address address, struct fault *fault)
{
    char *colon = strrchr(address.text, ':');
    *colon = '\0';
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                             .ai_socktype = SOCK_STREAM};
    struct addrinfo *server;
    if (getaddrinfo(address.text, colon + 1, &hints, &server) != 0)
        return fault_no_memory(fault);

    end->socket = socket(server->ai_family, SOCK_STREAM | SOCKET_FLAGS, 0);
    bool under_way =
        end->socket >= 0 &&
        (connect(end->socket, server->ai_addr, server->ai_addrlen) == 0 || errno == EINPROGRESS);
    int result = under_way ? ZKL_OK : system_failure(fault, "connect");
    freeaddrinfo(server);
    return result;
}

int tunnel_new(const struct link_plan *plan, struct address *entrance, struct tunnel **out,
               struct fault *fault)
{
    struct tunnel *tunnel = *out = malloc(sizeof *tunnel);
    if (!tunnel)
        return fault_no_memory(fault);
    *tunnel = (struct tunnel){.listener = -1, .client.socket = -1, .server.socket = -1};

    struct end *server = &tunnel->server;
    if (open_entrance(tunnel, entrance, fault) != ZKL_OK ||
        dial(server, plan->address, fault) != ZKL_OK)
        return fault->code;
    send_without_delay(server->socket);
    server->stream = tls_stream(plan->security->trust, plan->host, server->socket);
    return server->stream ? ZKL_OK : fault_no_memory(fault);
}

static bool are_connected(int one, int other)
{
    struct sockaddr_in peer = {0};
    struct sockaddr_in own = {0};
    return getpeername(one, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           getsockname(other, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
           own.sin_family == AF_INET && own.sin_port == peer.sin_port &&
           own.sin_addr.s_addr == peer.sin_addr.s_addr;
}

/* Any process on this host can dial the port, and none may speak under our certificate. */
static int admit(int listener, const volatile int *client_socket)
{
    struct pollfd arrival = {.fd = listener, .events = POLLIN};
    for (int i = 0; i <= MAX_STRANGERS && poll(&arrival, 1, ARRIVAL_TIMEOUT_MS) == 1; i++) {
        int caller = accept4(listener, NULL, NULL, SOCKET_FLAGS);
        if (caller < 0 || are_connected(caller, *client_socket))
            return caller;
        close(caller);
    }
    errno = ETIMEDOUT;
    return -1;
}

int tunnel_start(struct tunnel *tunnel, const volatile int *client_socket, struct fault *fault)
{
    struct end *client = &tunnel->client;
    client->socket = admit(tunnel->listener, client_socket);
    if (client->socket < 0)
        return system_failure(fault, "connect on loopback, which TLS needs");
    send_without_delay(client->socket);

    /* The thread inherits its owner's mask, which blocks SIGPIPE with every other signal. */
    client->stream = BIO_new_socket(client->socket, BIO_NOCLOSE);
    tunnel->running = client->stream && pthread_create(&tunnel->thread, NULL, run, tunnel) == 0;
    return tunnel->running ? ZKL_OK : fault_no_memory(fault);
}

const struct fault *tunnel_failure(const struct tunnel *tunnel)
{
    return tunnel->failed ? &tunnel->failure : NULL;
}

static void close_socket(int socket)
{
    if (socket >= 0)
        close(socket);
}

void tunnel_free(struct tunnel *tunnel)
{
    if (!tunnel)
        return;
    if (tunnel->running) {
        shutdown(tunnel->client.socket, SHUT_RDWR);
        pthread_join(tunnel->thread, NULL);
    }
    BIO_free(tunnel->client.stream);
    BIO_free(tunnel->server.stream);
    close_socket(tunnel->client.socket);
    close_socket(tunnel->server.socket);
    close_socket(tunnel->listener);
    free(tunnel);
}
