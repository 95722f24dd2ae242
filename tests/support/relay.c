#include "relay.h"

#include "server.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

enum { MAX_SOCKETS = 256 };

bool matches(const struct pattern *pattern, const struct frame *frame)
{
    return pattern->direction & frame->direction && pattern->operations & frame->operation &&
           (!pattern->path || strstr(frame->path, pattern->path)) &&
           (!pattern->succeeded || (frame->direction == REPLY && frame->error == 0)) &&
           (!pattern->watch || frame->watch) && (!pattern->read_only || frame->read_only);
}

void cut_all(struct proxy *proxy)
{
    for (struct link *link = proxy->links; link; link = link->next)
        link->cut = true;
}

static void trace(const struct proxy *proxy, const struct frame *frame, const char *fate)
{
    if (tracing())
        report("%" PRId64 " proxy %u %s %s %s%s %d %s", now_ms(), proxy->port,
               frame->direction == REQUEST ? "->" : "<-", operation_name(frame->operation),
               frame->path, frame->watch ? " (watch)" : "", frame->error, fate);
}

static void transmit(struct link *link, const struct side *side, const void *data, size_t size)
{
    link->cut |= send(side->socket, data, size, MSG_NOSIGNAL) != (ssize_t)size;
}

static void send_errand(struct link *link, struct errand errand, const void *data, size_t size)
{
    if (is_ordered(&errand.request))
        bytes_append(&link->unanswered, &errand, sizeof errand);
    transmit(link, &link->server, data, size);
}

/* A failed request is replaced by a harmless one, so that its answer comes in its turn. */
static void pass_request(struct proxy *proxy, struct link *link, const struct frame *frame,
                         int32_t error)
{
    const struct bytes *received = &link->client.received;
    struct bytes *late = &proxy->late_request;
    struct errand errand = {.request = *frame, .error = error};
    unsigned char no_op[NO_OP_SIZE];

    if (late->size > 0 && frame->operation & OP_WRITES) {
        send_errand(link, (struct errand){.request = parse_request(late), .ours = true}, late->data,
                    late->size);
        bytes_clear(late);
    }
    make_no_op(no_op, frame->id);
    if (error)
        send_errand(link, errand, no_op, sizeof no_op);
    else
        send_errand(link, errand, received->data, frame_size(received));
}

static void answer(struct link *link, int32_t id, int32_t error)
{
    unsigned char reply[BARE_REPLY_SIZE];

    make_bare_reply(reply, id, error);
    transmit(link, &link->client, reply, sizeof reply);
}

static const struct errand *oldest_errand(const struct link *link)
{
    return link->unanswered.size > 0 ? (const struct errand *)link->unanswered.data : NULL;
}

static void pass_reply(struct proxy *proxy, struct link *link, const struct frame *frame)
{
    const struct bytes *received = &link->server.received;
    struct errand errand = {0};

    if (frame->operation == OP_HANDSHAKE && frame->session != 0)
        proxy->latest_session = *frame;
    if (is_ordered(frame) && oldest_errand(link)) {
        errand = *oldest_errand(link);
        bytes_drop(&link->unanswered, sizeof errand);
    }
    if (errand.error)
        answer(link, frame->id, errand.error);
    else if (!errand.ours)
        transmit(link, &link->client, received->data, frame_size(received));
}

static struct frame parse(const struct link *link, const struct side *side)
{
    const struct errand *errand = oldest_errand(link);
    enum direction direction = side == &link->client ? REQUEST : REPLY;

    if (!side->greeted)
        return parse_handshake(&side->received, direction);
    if (direction == REQUEST)
        return parse_request(&side->received);
    return parse_reply(&side->received, errand ? &errand->request : NULL);
}

static bool strikes(struct proxy *proxy, const struct frame *frame)
{
    if (!proxy->armed || !matches(&proxy->fault.at, frame))
        return false;
    if (proxy->fault.skip > 0) {
        proxy->fault.skip--;
        return false;
    }
    proxy->armed = proxy->fault.lasting;
    proxy->struck = true;
    trace(proxy, frame, "meets the fault");
    return true;
}

/* Carries out every action but FAIL. */
static void obstruct(struct proxy *proxy, struct link *link, const struct frame *frame)
{
    enum action action = proxy->fault.action;
    const struct bytes *request = &link->client.received;

    if (action == STALL)
        proxy->stalled |= frame->direction;
    else
        link->cut = true;
    if (action == COMMIT_LATE)
        bytes_append(&proxy->late_request, request->data, frame_size(request));
    if (action == CUT_AND_REFUSE)
        proxy->refusing = true;
}

/* Returns whether the proxy has played the server's part, which ends the real one's. */
static bool impersonate(struct proxy *proxy, struct link *link, const struct frame *request)
{
    if (request->operation == OP_HANDSHAKE) {
        unsigned char refusal[EXPIRY_SIZE];

        if (request->session == 0 || request->session != proxy->disowned_session)
            return false;
        make_expiry(refusal);
        transmit(link, &link->client, refusal, sizeof refusal);
    } else if (proxy->answering_pings) {
        if (request->operation == OP_PING)
            answer(link, PING_ID, 0);
    } else if (proxy->rejecting_credentials && request->operation == OP_AUTH) {
        answer(link, request->id, WIRE_AUTH_FAILED);
    } else {
        return false;
    }
    link->frozen = true;
    return true;
}

/* Deals with the first frame from one side, and returns whether it is out of the way. */
static bool move_frame(struct proxy *proxy, struct link *link, struct side *side)
{
    struct frame frame = parse(link, side);

    if (frame.direction == REQUEST && impersonate(proxy, link, &frame))
        return true;
    if (link->frozen || proxy->answering_pings || proxy->stalled & frame.direction ||
        now_ms() < side->since_ms + proxy->delay_ms)
        return false;

    bool struck = strikes(proxy, &frame);

    if (struck && proxy->fault.action != FAIL) {
        obstruct(proxy, link, &frame);
        return false;
    }
    trace(proxy, &frame, "");
    bytes_append(&proxy->history, &frame, sizeof frame);
    side->greeted = true;
    if (frame.direction == REQUEST)
        pass_request(proxy, link, &frame, struck ? proxy->fault.error : 0);
    else
        pass_reply(proxy, link, &frame);
    return true;
}

/* Neither end of a silent connection hears that the other has gone, but only the client cares. */
static void serve(struct proxy *proxy, struct link *link, struct side *side)
{
    unsigned char data[1 << 16];
    ssize_t size = side->socket < 0 ? 0 : recv(side->socket, data, sizeof data, MSG_DONTWAIT);
    bool silent = link->frozen || proxy->answering_pings || proxy->stalled & REPLY;

    if (size > 0 && side->received.size == 0)
        side->since_ms = now_ms();
    if (size > 0)
        bytes_append(&side->received, data, (size_t)size);
    while (!link->cut && frame_size(&side->received) > 0 && move_frame(proxy, link, side))
        bytes_drop(&side->received, frame_size(&side->received));
    if (size > 0 || (size < 0 && errno == EAGAIN))
        return;
    link->cut |= side == &link->client || !silent;
    if (side->socket >= 0)
        close(side->socket);
    side->socket = -1;
}

static void close_side(struct side *side)
{
    if (side->socket >= 0)
        close(side->socket);
    bytes_clear(&side->received);
}

static void remove_cut_links(struct proxy *proxy)
{
    for (struct link **place = &proxy->links; *place;) {
        struct link *link = *place;

        if (!link->cut) {
            place = &link->next;
            continue;
        }
        *place = link->next;
        close_side(&link->client);
        close_side(&link->server);
        bytes_clear(&link->unanswered);
        free(link);
    }
}

static struct side new_side(int socket)
{
    int on = 1;

    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return (struct side){.socket = socket};
}

static void admit(struct proxy *proxy)
{
    int client = accept4(proxy->listener, NULL, NULL, SOCK_CLOEXEC);

    if (client < 0)
        return;

    struct link *link = calloc(1, sizeof *link);

    if (!link)
        abort();
    proxy->connections++;
    link->client = new_side(client);
    link->server = new_side(proxy->refusing ? -1 : dial(proxy->server));
    link->cut = link->server.socket < 0;
    LL_PREPEND(proxy->links, link);
}

/* Returns whether a client is at the door. */
static bool wait_for_work(struct proxy *proxy)
{
    struct pollfd sockets[MAX_SOCKETS] = {{proxy->listener, POLLIN, 0},
                                          {proxy->doorbell, POLLIN, 0}};
    nfds_t count = 2;
    int timeout_ms = proxy->delay_ms > 0 ? 10 : -1;
    eventfd_t rings;

    for (struct link *link = proxy->links; link && count < MAX_SOCKETS; link = link->next) {
        sockets[count++] = (struct pollfd){link->client.socket, POLLIN, 0};
        sockets[count++] = (struct pollfd){link->server.socket, POLLIN, 0};
    }
    pthread_mutex_unlock(&proxy->mutex);
    poll(sockets, count, timeout_ms);
    pthread_mutex_lock(&proxy->mutex);
    if (sockets[1].revents)
        eventfd_read(proxy->doorbell, &rings);
    return sockets[0].revents != 0;
}

void *relay(void *arg)
{
    struct proxy *proxy = arg;

    pthread_mutex_lock(&proxy->mutex);
    while (!proxy->stopping) {
        if (wait_for_work(proxy))
            admit(proxy);
        for (struct link *link = proxy->links; link; link = link->next) {
            serve(proxy, link, &link->client);
            serve(proxy, link, &link->server);
        }
        if (proxy->refusing)
            cut_all(proxy);
        remove_cut_links(proxy);
    }
    cut_all(proxy);
    remove_cut_links(proxy);
    pthread_mutex_unlock(&proxy->mutex);
    return NULL;
}
