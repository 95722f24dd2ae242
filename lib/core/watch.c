#include "core/watch.h"

#include "core/hash.h"
#include "core/session.h"

#include <utlist.h>

struct watch {
    struct session *session;
    struct watch **table;
    struct watcher *watchers;
    unsigned reads; /* in flight, also for watchers that have stopped since */
    bool on_server;
    UT_hash_handle hh;
    char path[];
};

bool watcher_is_idle(const struct watcher *watcher)
{
    return !watcher->watch;
}

bool watcher_is_armed(const struct watcher *watcher)
{
    return watcher->watch && !watcher->request;
}

static struct watch *find(struct watch *table, const char *path)
{
    struct watch *watch;
    HASH_FIND_STR(table, path, watch);
    return watch;
}

static struct watch *add(struct session *session, struct watch **table, const char *path)
{
    size_t length = strlen(path);
    struct watch *watch = malloc(sizeof *watch + length + 1);
    if (!watch)
        return NULL;
    *watch = (struct watch){.session = session, .table = table};
    memcpy(watch->path, path, length + 1);
    HASH_ADD_KEYPTR(hh, *table, watch->path, length, watch);
    if (watch->hh.tbl)
        return watch;
    free(watch);
    return NULL;
}

static void drop_if_unwanted(struct watch *watch)
{
    if (watch->watchers || watch->reads > 0)
        return;
    if (watch->on_server) {
        bool of_data = watch->table == &watch->session->watches.of_data;
        wire_tell(watch->session,
                  &(struct message){.operation = of_data ? OP_UNWATCH_DATA : OP_UNWATCH_CHILDREN,
                                    .path = watch->path});
    }
    HASH_DEL(*watch->table, watch);
    free(watch);
}

void watcher_stop(struct watcher *watcher)
{
    struct watch *watch = watcher->watch;
    if (!watch)
        return;
    if (watcher->request)
        watcher->request->owner = NULL;
    DL_DELETE(watch->watchers, watcher);
    *watcher = (struct watcher){.calls = watcher->calls};
    drop_if_unwanted(watch);
}

void watcher_abandon(struct watcher *watcher)
{
    if (watcher->watch)
        watcher->watch->on_server = false;
    watcher_stop(watcher);
}

static void on_read(const struct request *request, const struct reply *reply)
{
    struct watch *watch = request->note.pointer;
    struct watcher *watcher = request->owner;
    bool armed = reply->status == STATUS_OK ||
                 (reply->status == STATUS_NO_NODE && request->operation == OP_EXISTS);
    watch->on_server |= armed;
    if (watcher) {
        struct message read = {.operation = request->operation, .path = watch->path};
        watcher->request = NULL;
        if (!armed)
            watcher_stop(watcher);
        watcher->calls->on_reply(watcher, &read, reply);
    }
    watch->reads--;
    drop_if_unwanted(watch);
}

void watcher_start(struct session *session, struct watcher *watcher, enum operation operation,
                   const char *path)
{
    struct watches *watches = &session->watches;
    struct watch **table = operation == OP_LIST ? &watches->of_children : &watches->of_data;
    struct watch *watch = find(*table, path);
    if (watch && watch == watcher->watch)
        return;
    watcher_stop(watcher);
    if (!watch)
        watch = add(session, table, path);
    if (!watch) {
        wire_break(session);
        return;
    }

    struct message message = {.operation = operation, .path = path, .watch = true};
    watcher->request = wire_send(session, &message, on_read, watcher);
    if (!watcher->request) {
        drop_if_unwanted(watch);
        return;
    }
    watcher->request->note.pointer = watch;
    watcher->watch = watch;
    watch->reads++;
    DL_APPEND(watch->watchers, watcher);
}

/* Watchers that are still asking are left alone: their read will show the change. */
static void fire(struct watch **table, enum change change, const char *path)
{
    for (struct watch *watch; (watch = find(*table, path));) {
        watch->on_server = false;
        struct watcher *watcher = watch->watchers;
        while (watcher && !watcher_is_armed(watcher))
            watcher = watcher->next;
        if (!watcher)
            return;
        watcher_stop(watcher);
        if (watcher->calls->on_change)
            watcher->calls->on_change(watcher, change, path);
    }
}

void watches_fire(struct watches *watches, enum change change, const char *path)
{
    if (change != CHANGE_CHILDREN)
        fire(&watches->of_data, change, path);
    if (change == CHANGE_CHILDREN || change == CHANGE_DELETED)
        fire(&watches->of_children, change, path);
}

static void forget(struct watch **table)
{
    struct watch *watch = *table;
    HASH_CLEAR(hh, *table);
    while (watch) {
        struct watcher *watcher;
        struct watcher *next_watcher;
        DL_FOREACH_SAFE (watch->watchers, watcher, next_watcher)
            *watcher = (struct watcher){.calls = watcher->calls};
        struct watch *next = watch->hh.next;
        free(watch);
        watch = next;
    }
}

void watches_disconnected(struct watches *watches)
{
    forget(&watches->of_data);
    forget(&watches->of_children);
}
