#include "zk/link.h"

#include "zk/descriptors.h"
#include "zk/handle.h"
#include "zk/link_state.h"
#include "zk/request_id.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_SUCH_SESSION (-1)
#define POLL_MICROSECONDS 250
#define CLOSING_MICROSECONDS 200000
#define POLLS_TO_ABANDON 8000
#define POLLS_TO_END 2000
#define FAREWELL_MILLISECONDS 1000

static void end(struct link *link, enum link_end how, const struct fault *why)
{
    link->ended = true;
    link->calls->on_end(link->context, how, why);
}

bool link_has_failed(struct link *link, struct fault *why)
{
    return transport_has_failed(&link->transport, &link->plan, link->handle, why);
}

/* Whatever became of the request, recovery on the next connection finds out. */
static bool ends_connection(int code)
{
    bool system_error = code < ZOK && code > ZAPIERROR;
    return (system_error && code != ZBADARGUMENTS && code != ZUNIMPLEMENTED) || code == ZCLOSING ||
           code == ZSESSIONEXPIRED || code == ZSESSIONMOVED || code == ZTHROTTLEDOP ||
           code == ZNOTREADONLY;
}

bool link_survives(struct link *link, int code)
{
    struct fault why;
    const char *server = link->plan.address.text;

    /* Defect: zookeeper_close() fails what is left one by one, and the completion thread quits as
     * soon as it has caught up, which leaks the rest. So hold it back at the first. */
    if (code == ZCLOSING && !link->closing && link->in_flight > 0)
        usleep(CLOSING_MICROSECONDS);
    link->closing |= code == ZCLOSING;
    if (link->ended)
        return false;
    if (code != ZOK && !link->connected && link_has_failed(link, &why)) {
        end(link, why.code == ZKL_EAUTH ? LINK_REFUSED : LINK_BROKEN, &why);
    } else if (code == ZAUTHFAILED || code == ZSESSIONCLOSEDREQUIRESASLAUTH) {
        fault_set(&why, ZKL_EAUTH, "%s %s (ZooKeeper code %d)", server,
                  code == ZAUTHFAILED ? "rejected the credentials"
                                      : "requires authentication, usually by SASL",
                  code);
        end(link, LINK_REFUSED, &why);
    } else if (code == ZSYSTEMERROR && !link->connected) {
        fault_set(&why, ZKL_EUNAVAILABLE, "cannot open a socket to %s; are descriptors used up?",
                  server);
        end(link, LINK_BROKEN, &why);
    } else if (ends_connection(code)) {
        fault_set(&why, ZKL_EUNAVAILABLE, "%s %s the connection (ZooKeeper code %d)", server,
                  link->connected ? "dropped" : "refused", code);
        end(link, LINK_BROKEN, &why);
    }
    return !link->ended;
}

static _Atomic int64_t *session_id_of(const struct link *link)
{
    return (_Atomic int64_t *)&((clientid_t *)zoo_client_id(link->handle))->client_id;
}

/* A balancer in the kernel may have led the socket elsewhere than we dialled. */
static void note_peer(struct link *link)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    pthread_mutex_lock(&link->mutex);
    if (zookeeper_get_connected_host(link->handle, (struct sockaddr *)&peer, &size))
        address_from(&link->peer, (struct sockaddr *)&peer, size);
    pthread_mutex_unlock(&link->mutex);
}

static void on_connected(struct link *link)
{
    struct session_key session = {.id = (uint64_t)*session_id_of(link)};
    memcpy(session.password, zoo_client_id(link->handle)->passwd, sizeof session.password);

    /* The handle reconnects by itself, and would take the session back from its successor. */
    *session_id_of(link) = NO_SUCH_SESSION;
    note_peer(link);
    descriptors_protect_socket(link->handle, &link->peer);
    link->connected = true;
    link->calls->on_connected(link->context, link, &session,
                              milliseconds(zoo_recv_timeout(link->handle)));
}

static void on_session_event(struct link *link, int state)
{
    pthread_mutex_lock(&link->mutex);
    pthread_mutex_unlock(&link->mutex);
    if (state == ZOO_CONNECTED_STATE && !link->connected) {
        on_connected(link);
    } else if (state == ZOO_EXPIRED_SESSION_STATE && !link->connected) {
        struct fault why;
        fault_set(&why, ZKL_ELOST, "%s says that the session has expired", link->plan.address.text);
        end(link, LINK_EXPIRED, &why);
    } else {
        link_survives(link, state == ZOO_AUTH_FAILED_STATE ? ZAUTHFAILED : ZCONNECTIONLOSS);
    }
}

void link_on_event(zhandle_t *handle, int type, int state, const char *path, void *context)
{
    (void)handle;
    struct link *link = context;
    if (type == ZOO_SESSION_EVENT)
        link->heard_state = state;
    if (link->ended)
        return;
    if (type == ZOO_SESSION_EVENT)
        on_session_event(link, state);
    else if (type == ZOO_DELETED_EVENT)
        link->calls->on_change(link->context, CHANGE_DELETED, path);
    else if (type == ZOO_CHANGED_EVENT)
        link->calls->on_change(link->context, CHANGE_DATA, path);
    else if (type == ZOO_CHILD_EVENT)
        link->calls->on_change(link->context, CHANGE_CHILDREN, path);
    else if (type == ZOO_CREATED_EVENT)
        link->calls->on_change(link->context, CHANGE_CREATED, path);
}

static void on_probe(int code, const struct Stat *stat, const void *context)
{
    (void)stat;
    struct link *link = (struct link *)context;
    link->in_flight--;
    link_survives(link, code);
}

/* Defect: a first connection that fails raises no event. It does fail the requests that wait. But
 * a request that waits on a failed SASL login is leaked, so there link_has_failed() must do. */
static bool send_probe(struct link *link)
{
    if (link->transport.login)
        return true;
    link->in_flight++;
    request_id_take(link->handle);
    int code = zoo_aexists(link->handle, "/", 0, on_probe, link);
    request_id_done();
    if (code != ZOK)
        link->in_flight--;
    return code == ZOK || is_unrecoverable(link->handle) != ZOK; /* which does raise one */
}

static void set_acl(struct link *link)
{
    const struct security *security = link->plan.security;
    for (size_t i = 0; i < security->acl_count; i++) {
        const struct acl_entry *entry = &security->acl[i];
        link->acl_entries[i] =
            (struct ACL){entry->permissions, {(char *)entry->scheme, (char *)entry->id}};
    }
    link->acl = (struct ACL_vector){(int32_t)security->acl_count, link->acl_entries};
}

/* After zookeeper_close(). */
static void destroy(struct link *link)
{
    transport_close(&link->transport);
    pthread_mutex_destroy(&link->mutex);
    explicit_bzero(link, sizeof *link);
    free(link);
}

static int start(struct link *link, struct fault *fault)
{
    if ((handle_authenticate(link->handle, &link->plan) || is_unrecoverable(link->handle)) &&
        send_probe(link))
        return transport_start(&link->transport, &link->plan, link->handle, fault);
    return fault_set(fault, ZKL_EUNAVAILABLE, "%s refused the connection", link->plan.address.text);
}

struct link *link_open(const struct link_plan *plan, const struct link_calls *calls, void *context,
                       struct fault *fault)
{
    struct link *link = malloc(sizeof *link);
    if (!link) {
        fault_no_memory(fault);
        return NULL;
    }
    *link = (struct link){
        .plan = *plan, .calls = calls, .context = context, .mutex = PTHREAD_MUTEX_INITIALIZER};
    set_acl(link);

    pthread_mutex_lock(&link->mutex);
    link->handle = handle_open(&link->plan, &link->transport, link_on_event, link, fault);
    link->peer = link->transport.peer;
    bool started = link->handle && start(link, fault) == ZKL_OK;
    if (link->handle && !started)
        link->connected = true; /* so that a connection made after all ends the link */
    pthread_mutex_unlock(&link->mutex);
    if (started)
        return link;

    if (link->handle)
        link_abandon(link);
    else
        destroy(link);
    return NULL;
}

/* The state is read before the id. The I/O thread writes the id only while it is associating, and
 * any later handshake compares the server's answer with the id, and fails. */
static bool may_speak_for_session(struct link *link)
{
    int state = zoo_state(link->handle);
    int64_t id = atomic_exchange(session_id_of(link), NO_SUCH_SESSION);
    return state == ZOO_CONNECTED_STATE || state == ZOO_ASSOCIATING_STATE || id != NO_SUCH_SESSION;
}

/* The end of a connection raises an event, as does the end of the handle unless a login failed. */
static bool has_news_on_the_way(struct link *link)
{
    int state = zoo_state(link->handle);
    int heard = link->heard_state;
    if (link->in_flight > 0)
        return true;
    if (state >= 0)
        return heard == ZOO_CONNECTED_STATE && state != heard;
    return heard >= 0 && !(link->transport.login && state == ZOO_AUTH_FAILED_STATE);
}

static void sever(struct link *link)
{
    *session_id_of(link) = NO_SUCH_SESSION;
    pthread_mutex_lock(&link->mutex);
    descriptors_shut_socket(link->handle, &link->peer);
    pthread_mutex_unlock(&link->mutex);
}

/* zookeeper_close() ends the session if it finds the handle connected, which would hand our locks
 * to others with no warning. So first the handle loses its socket and its right to resume.
 * Defect: it also leaks completions and events on their way. They come within moments, but for a
 * request that was submitted just as the handle died. */
void link_abandon(struct link *link)
{
    sever(link);
    for (unsigned polls = 0;
         may_speak_for_session(link) || (has_news_on_the_way(link) && polls < POLLS_TO_ABANDON);
         polls++) {
        usleep(POLL_MICROSECONDS);
        sever(link);
    }
    zookeeper_close(link->handle);
    destroy(link);
}

/* Defect: zookeeper_close() takes any reply for the answer to its own request and resets the
 * connection, on which the server may drop that request and keep the nodes. A copy of the socket
 * keeps the connection open until the server, having closed the session, ends it. */
void link_end_session(struct link *link)
{
    for (unsigned polls = 0; has_news_on_the_way(link) && polls < POLLS_TO_END; polls++)
        usleep(POLL_MICROSECONDS);
    struct pollfd socket = {descriptors_borrow_socket(link->handle, &link->peer), POLLIN, 0};
    zookeeper_close(link->handle);

    char unread[4096];
    for (int wait = 0; socket.fd >= 0 && poll(&socket, 1, wait) > 0 &&
                       read(socket.fd, unread, sizeof unread) > 0;)
        wait = FAREWELL_MILLISECONDS;
    if (socket.fd >= 0)
        close(socket.fd);
    destroy(link);
}
