#include "proxy.h"

#include "inspector.h"
#include "process.h"
#include "relay.h"
#include "server.h"

#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

static void enter(struct proxy *proxy)
{
    pthread_mutex_lock(&proxy->mutex);
}

static void leave(struct proxy *proxy)
{
    pthread_mutex_unlock(&proxy->mutex);
}

static void leave_new_orders(struct proxy *proxy)
{
    eventfd_write(proxy->doorbell, 1);
    leave(proxy);
}

static void stop(void *arg)
{
    struct proxy *proxy = arg;

    enter(proxy);
    proxy->stopping = true;
    leave_new_orders(proxy);
    join_thread(proxy->thread);
    close(proxy->listener);
    close(proxy->doorbell);
    bytes_clear(&proxy->history);
    bytes_clear(&proxy->late_request);
}

static struct proxy *start(int family, const char *host)
{
    struct proxy *proxy = scratch(sizeof *proxy);

    proxy->listener = bind_loopback(family, &proxy->port);
    if (proxy->listener < 0)
        return NULL;
    ck_assert_int_eq(listen(proxy->listener, SOMAXCONN), 0);
    proxy->address = text("%s:%u", host, proxy->port);
    proxy->server = server_address(proxy->port / 2); /* any will do, and all get their turn */
    proxy->doorbell = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&proxy->mutex, NULL);
    proxy->thread = start_thread(relay, proxy);
    defer(stop, proxy);
    return proxy;
}

struct proxy *new_proxy(void)
{
    struct proxy *proxy = start(AF_INET, "127.0.0.1");

    ck_assert_ptr_nonnull(proxy);
    return proxy;
}

struct proxy *new_ipv6_proxy(void)
{
    return start(AF_INET6, "[::1]");
}

unsigned proxy_port(const struct proxy *proxy)
{
    return proxy->port;
}

const char *proxy_address(const struct proxy *proxy)
{
    return proxy->address;
}

zkl_client *client_behind(struct proxy *proxy, int64_t session_ms)
{
    return connect_client(proxy->address, new_config(session_ms));
}

void proxy_arm(struct proxy *proxy, struct fault fault)
{
    enter(proxy);
    proxy->fault = fault;
    proxy->armed = true;
    proxy->struck = false;
    leave(proxy);
}

bool proxy_struck(struct proxy *proxy)
{
    enter(proxy);
    bool struck = proxy->struck;
    leave(proxy);
    return struck;
}

bool proxy_disarm(struct proxy *proxy)
{
    enter(proxy);
    proxy->armed = false;
    leave(proxy);
    return proxy_struck(proxy);
}

void proxy_cut(struct proxy *proxy)
{
    enter(proxy);
    cut_all(proxy);
    leave_new_orders(proxy);
}

void proxy_freeze(struct proxy *proxy)
{
    enter(proxy);
    for (struct link *link = proxy->links; link; link = link->next)
        link->frozen = true;
    leave(proxy);
}

void proxy_refuse(struct proxy *proxy)
{
    enter(proxy);
    proxy->refusing = true;
    cut_all(proxy);
    leave_new_orders(proxy);
}

void proxy_stall(struct proxy *proxy, enum direction directions)
{
    enter(proxy);
    proxy->stalled = directions;
    leave_new_orders(proxy);
}

void proxy_go_silent(struct proxy *proxy)
{
    proxy_stall(proxy, BOTH_WAYS);
}

void proxy_delay(struct proxy *proxy, int delay_ms)
{
    enter(proxy);
    proxy->delay_ms = delay_ms;
    leave_new_orders(proxy);
}

void proxy_answer_only_pings(struct proxy *proxy)
{
    enter(proxy);
    proxy->answering_pings = true;
    leave_new_orders(proxy);
}

void proxy_reject_credentials(struct proxy *proxy)
{
    enter(proxy);
    proxy->rejecting_credentials = true;
    leave(proxy);
}

void proxy_heal(struct proxy *proxy)
{
    enter(proxy);
    if (proxy->answering_pings)
        cut_all(proxy);
    proxy->answering_pings = false;
    proxy->refusing = false;
    proxy->rejecting_credentials = false;
    proxy->stalled = 0;
    proxy->delay_ms = 0;
    leave_new_orders(proxy);
}

void proxy_expire_session(struct proxy *proxy)
{
    enter(proxy);
    struct frame handshake = proxy->latest_session;
    leave(proxy);
    end_session(handshake.session, handshake.password);
}

void proxy_disown_session(struct proxy *proxy)
{
    enter(proxy);
    proxy->disowned_session = proxy->latest_session.session;
    leave(proxy);
}

void proxy_visit(struct proxy *proxy, void (*visit)(const struct frame *, void *), void *arg)
{
    enter(proxy);
    for (size_t i = 0; i < proxy->history.size / sizeof(struct frame); i++)
        visit((const struct frame *)proxy->history.data + i, arg);
    leave(proxy);
}

struct tally {
    struct pattern pattern;
    size_t count;
};

static void add_to_tally(const struct frame *frame, void *arg)
{
    struct tally *tally = arg;

    tally->count += matches(&tally->pattern, frame);
}

size_t proxy_count(struct proxy *proxy, struct pattern pattern)
{
    struct tally tally = {.pattern = pattern};

    proxy_visit(proxy, add_to_tally, &tally);
    return tally.count;
}

void proxy_forget(struct proxy *proxy)
{
    enter(proxy);
    bytes_clear(&proxy->history);
    leave(proxy);
}

size_t proxy_connections(struct proxy *proxy)
{
    enter(proxy);
    size_t connections = proxy->connections;
    leave(proxy);
    return connections;
}

size_t proxy_links(struct proxy *proxy)
{
    const struct link *link;
    size_t count;

    enter(proxy);
    LL_COUNT(proxy->links, link, count);
    leave(proxy);
    return count;
}

size_t proxy_unanswered(struct proxy *proxy)
{
    size_t count = 0;

    enter(proxy);
    for (const struct link *link = proxy->links; link; link = link->next)
        count += link->unanswered.size / sizeof(struct errand);
    leave(proxy);
    return count;
}
