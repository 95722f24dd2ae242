/* Turns the core's messages into libzookeeper's calls, and its completions into replies.
 *
 * Defects: zoo_amulti() frees bad pointers on an expired session and cannot make containers, and
 * removing a watch locally crashes. Neither is used. */
#include "zk/link_state.h"
#include "zk/request_id.h"

/* It has no constant in the client's header. */
#define ZQUOTAEXCEEDED_CODE (-125)

static enum status status_of(int code)
{
    switch (code) {
    case ZOK:
        return STATUS_OK;
    case ZNONODE:
        return STATUS_NO_NODE;
    case ZNODEEXISTS:
        return STATUS_EXISTS;
    case ZBADVERSION:
        return STATUS_BAD_VERSION;
    case ZNOTEMPTY:
        return STATUS_NOT_EMPTY;
    case ZNOAUTH:
    case ZINVALIDACL:
        return STATUS_NO_PERMISSION;
    case ZQUOTAEXCEEDED_CODE:
        return STATUS_OVER_QUOTA;
    default:
        return STATUS_REFUSED;
    }
}

static void deliver(const void *context, int code, const struct Stat *stat, struct reply reply)
{
    struct link *link = (struct link *)context;
    reply.code = code;
    reply.status = status_of(code);
    if (code == ZOK && stat)
        reply.stat = (struct node_stat){.czxid = stat->czxid,
                                        .created_ms = stat->ctime,
                                        .modified_ms = stat->mtime,
                                        .owner = stat->ephemeralOwner,
                                        .version = stat->version,
                                        .children = stat->numChildren};
    link->in_flight--;
    if (link_survives(link, code))
        link->calls->on_reply(link->context, &reply);
}

static void on_void(int code, const void *context)
{
    deliver(context, code, NULL, (struct reply){0});
}

static void on_sync(int code, const char *path, const void *context)
{
    (void)path;
    on_void(code, context);
}

static void on_stat(int code, const struct Stat *stat, const void *context)
{
    deliver(context, code, stat, (struct reply){0});
}

static void on_create(int code, const char *path, const struct Stat *stat, const void *context)
{
    deliver(context, code, stat, (struct reply){.path = path});
}

static void on_data(int code, const char *data, int size, const struct Stat *stat,
                    const void *context)
{
    deliver(context, code, stat, (struct reply){.data = {data, size > 0 ? (size_t)size : 0}});
}

static void on_children(int code, const struct String_vector *children, const void *context)
{
    struct reply reply = {0};
    if (children && children->count > 0) {
        reply.children = children->data;
        reply.child_count = (size_t)children->count;
    }
    deliver(context, code, NULL, reply);
}

static void on_unwatched(int code, const void *context)
{
    struct link *link = (struct link *)context;
    link->in_flight--;
    link_survives(link, code);
}

static int create_mode(enum node_kind kind)
{
    switch (kind) {
    case KIND_CONTAINER:
        return ZOO_CONTAINER;
    case KIND_EPHEMERAL:
        return ZOO_EPHEMERAL;
    case KIND_SEQUENTIAL:
        return ZOO_EPHEMERAL_SEQUENTIAL;
    default:
        return ZOO_PERSISTENT;
    }
}

/* Defects: only the "all" form clears the server's side, and its completion is declared with one
 * star too many. */
static int unwatch(struct link *link, const char *path, ZooWatcherType type)
{
    union {
        void_completion_t actual;
        void_completion_t *declared;
    } completion = {on_unwatched};
    return zoo_aremove_all_watches(link->handle, path, type, 0, completion.declared, link);
}

static int submit(struct link *link, const struct message *message)
{
    zhandle_t *handle = link->handle;
    const char *path = message->path;
    const char *data = message->data.start ? message->data.start : "";
    int size = (int)message->data.size;
    watcher_fn watcher = message->watch ? link_on_event : NULL;
    switch (message->operation) {
    case OP_CREATE:
        return zoo_acreate2(handle, path, data, size, &link->acl, create_mode(message->kind),
                            on_create, link);
    case OP_DELETE:
        return zoo_adelete(handle, path, message->version, on_void, link);
    case OP_SET:
        return zoo_aset(handle, path, data, size, message->version, on_stat, link);
    case OP_GET:
        return zoo_awget(handle, path, watcher, link, on_data, link);
    case OP_EXISTS:
        return zoo_awexists(handle, path, watcher, link, on_stat, link);
    case OP_LIST:
        return zoo_awget_children(handle, path, watcher, link, on_children, link);
    case OP_SYNC:
        return zoo_async(handle, path, on_sync, link);
    case OP_UNWATCH_DATA:
        return unwatch(link, path, ZWATCHTYPE_DATA);
    default:
        return unwatch(link, path, ZWATCHTYPE_CHILD);
    }
}

bool link_send(struct link *link, const struct message *message)
{
    link->in_flight++;
    request_id_take(link->handle);
    int code = submit(link, message);
    request_id_done();
    if (code != ZOK)
        link->in_flight--;
    return code == ZOK || code == ZNOWATCHER; /* the watch has just fired */
}
