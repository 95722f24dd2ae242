/* No lock, but what no lock can beat: the create and the delete of each cycle and nothing else,
 * written straight to a socket by one thread, in as few segments as can be. It shows how much of
 * the time is the server's and the network's. */
#include "../common.h"
#include "worker.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CLOSE = -11, DELETE = 2, CREATE = 15 };
enum { PERSISTENT = 0, EPHEMERAL_SEQUENTIAL = 3 };
enum { NODE_EXISTS = -110, ALL_PERMISSIONS = 31, ANY_VERSION = -1, SESSION_MS = 30000 };

/* A request's id is its worker's number and one of these. */
enum purpose { PARENT = 1, NODE, RELEASE, PURPOSES };

/* Offsets in a reply, behind its length. */
enum { ID = 0, ERROR = 12, PATH_LENGTH = 16, PATH = 20 };

#define NODE_NAME "/_c_00000000-0000-0000-0000-000000000000-lock-"
#define NODE_DATA "host=floor\npid=10000\n"

struct buffer {
    size_t size;
    char bytes[1 << 20];
};

struct connection {
    int socket;
    struct buffer requests, replies;
};

static void put(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size > sizeof buffer->bytes - buffer->size)
        errx(EXIT_FAILURE, "too many requests at once");
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

static void put_number(struct buffer *buffer, int64_t number)
{
    put(buffer, &(uint32_t){htonl((uint32_t)number)}, sizeof(uint32_t));
}

static void put_text(struct buffer *buffer, const char *text)
{
    put_number(buffer, (int64_t)strlen(text));
    put(buffer, text, strlen(text));
}

static int32_t number_at(const char *bytes)
{
    uint32_t number;

    memcpy(&number, bytes, sizeof number);
    return (int32_t)ntohl(number);
}

/* Returns where the request's length goes. */
static size_t begin_request(struct buffer *buffer, int64_t id, int operation)
{
    size_t start = buffer->size;

    put_number(buffer, 0);
    put_number(buffer, id);
    put_number(buffer, operation);
    return start;
}

static void end_request(struct buffer *buffer, size_t start)
{
    memcpy(buffer->bytes + start, &(uint32_t){htonl(buffer->size - start - sizeof(uint32_t))},
           sizeof(uint32_t));
}

static void put_create(struct buffer *buffer, int64_t id, const char *path, int kind)
{
    size_t start = begin_request(buffer, id, CREATE);

    put_text(buffer, path);
    put_text(buffer, NODE_DATA);
    put_number(buffer, 1);
    put_number(buffer, ALL_PERMISSIONS);
    put_text(buffer, "world");
    put_text(buffer, "anyone");
    put_number(buffer, kind);
    end_request(buffer, start);
}

static void put_delete(struct buffer *buffer, int64_t id, const char *create_reply)
{
    size_t start = begin_request(buffer, id, DELETE);

    put(buffer, create_reply + PATH_LENGTH,
        PATH - PATH_LENGTH + number_at(create_reply + PATH_LENGTH));
    put_number(buffer, ANY_VERSION);
    end_request(buffer, start);
}

/* Sends the requests that have gathered, and waits for more of the replies. */
static void exchange(struct connection *connection)
{
    struct buffer *requests = &connection->requests;
    struct buffer *replies = &connection->replies;

    if (requests->size > 0 &&
        write(connection->socket, requests->bytes, requests->size) != (ssize_t)requests->size)
        err(EXIT_FAILURE, "cannot send");
    requests->size = 0;
    ssize_t size = read(connection->socket, replies->bytes + replies->size,
                        sizeof replies->bytes - replies->size);
    if (size <= 0)
        errx(EXIT_FAILURE, "the server has hung up");
    replies->size += size;
}

/* Takes the next reply, which is cut to fit. */
static void receive(struct connection *connection, char reply[BUFSIZ])
{
    struct buffer *replies = &connection->replies;

    while (replies->size < sizeof(uint32_t) ||
           replies->size < sizeof(uint32_t) + number_at(replies->bytes))
        exchange(connection);
    size_t size = number_at(replies->bytes);
    memcpy(reply, replies->bytes + sizeof(uint32_t), size < BUFSIZ ? size : BUFSIZ);
    replies->size -= sizeof(uint32_t) + size;
    memmove(replies->bytes, replies->bytes + sizeof(uint32_t) + size, replies->size);
}

static int dial(const char *server)
{
    char *port = allocated(strdup(server));
    char *host = strsep(&port, ":");
    struct addrinfo *found;

    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        errx(EXIT_FAILURE, "cannot resolve %s", server);
    int descriptor = socket(found->ai_family, SOCK_STREAM, 0);
    if (descriptor < 0 || connect(descriptor, found->ai_addr, found->ai_addrlen) != 0)
        err(EXIT_FAILURE, "%s", server);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    freeaddrinfo(found);
    free(host);
    return descriptor;
}

/* The handshake is a version, the last zxid, the timeout, a session's id and its password. */
static void *floor_connect(const struct job *job, const char *server)
{
    static const int handshake[] = {0, 0, 0, SESSION_MS, 0, 0, 16, 0, 0, 0, 0};
    struct connection *connection = allocated(calloc(1, sizeof *connection));
    char reply[BUFSIZ];

    connection->socket = dial(server);
    put_number(&connection->requests, sizeof handshake);
    for (size_t i = 0; i < sizeof handshake / sizeof *handshake; i++)
        put_number(&connection->requests, handshake[i]);
    receive(connection, reply);
    put_create(&connection->requests, PARENT, job->root, PERSISTENT);
    receive(connection, reply);
    return connection;
}

static void floor_disconnect(void *session)
{
    struct connection *connection = session;
    char reply[BUFSIZ];

    end_request(&connection->requests, begin_request(&connection->requests, PARENT, CLOSE));
    receive(connection, reply);
    close(connection->socket);
    free(connection);
}

static void *floor_lock_new(const struct job *job, void *session, int64_t key)
{
    char *path = allocated(malloc(PATH_SIZE));

    (void)session;
    job_path(job, key, path);
    return path;
}

/* Returns the number of requests that it adds. */
static int ask(struct worker *worker)
{
    struct connection *connection = worker->session;
    bool first_use = worker->cycles == 0 || worker->job->choice == NEW_KEY;
    char node[PATH_SIZE + sizeof NODE_NAME];

    worker_choose(worker);
    snprintf(node, sizeof node, "%s" NODE_NAME, (char *)worker->current_lock);
    if (first_use)
        put_create(&connection->requests, worker->number * PURPOSES + PARENT, worker->current_lock,
                   PERSISTENT);
    put_create(&connection->requests, worker->number * PURPOSES + NODE, node, EPHEMERAL_SEQUENTIAL);
    return 1 + first_use;
}

/* A blocking release waits for its reply before the next cycle begins. */
static int take_reply(const struct job *job, struct worker *workers, const char *reply)
{
    struct worker *worker = &workers[number_at(reply + ID) / PURPOSES];
    enum purpose purpose = number_at(reply + ID) % PURPOSES;
    struct connection *connection = worker->session;
    int32_t error = number_at(reply + ERROR);
    int requests = 0;

    if (error != 0 && !(purpose == PARENT && error == NODE_EXISTS))
        errx(EXIT_FAILURE, "ZooKeeper code %d", error);
    if (purpose == NODE) {
        worker_hold(worker);
        put_delete(&connection->requests, worker->number * PURPOSES + RELEASE, reply);
        requests++;
    }
    if (purpose == (job->interface == BLOCKING ? RELEASE : NODE) && worker_goes_on(worker))
        requests += ask(worker);
    return requests;
}

static void floor_run(const struct job *job, struct worker *workers)
{
    char reply[BUFSIZ];
    int64_t unanswered = 0;

    if (job->sessions != 1 || job->keys != 1 || job->recipe != MUTEX)
        errx(EXIT_FAILURE, "the floor is for one session, with a mutex for each worker");
    run_start_ns = now_ns();
    for (int64_t i = 0; i < job->threads; i++)
        unanswered += ask(&workers[i]);
    for (; unanswered > 0; unanswered--) {
        receive(workers->session, reply);
        unanswered += take_reply(job, workers, reply);
    }
}

const struct contender floor_contender = {
    .name = "floor",
    .connect = floor_connect,
    .disconnect = floor_disconnect,
    .lock_new = floor_lock_new,
    .lock_free = free,
    .run_without_threads = floor_run,
};
