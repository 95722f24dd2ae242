/* Reads that leave a watch. The server keeps one watch for each path however many of us want it,
 * so they are counted here, and the last to lose interest removes it. */
#ifndef CORE_WATCH_H
#define CORE_WATCH_H

#include "core/wire.h"

struct watch;
struct watcher;

struct watcher_calls {
    void (*on_reply)(struct watcher *watcher, const struct message *read,
                     const struct reply *reply);
    void (*on_change)(struct watcher *watcher, enum change change, const char *path); /* or NULL */
};

/* A watcher is idle, or asking, or armed. It falls idle when its watch fires, when its read sets
 * none, and, without a call, when the connection ends. */
struct watcher {
    const struct watcher_calls *calls;
    struct watch *watch;     /* NULL while idle */
    struct request *request; /* while asking */
    struct watcher *prev, *next;
};

struct watches {
    struct watch *of_data;
    struct watch *of_children;
};

/* Reads with OP_GET, OP_EXISTS or OP_LIST, unless the watcher is on that very watch already. */
void watcher_start(struct session *session, struct watcher *watcher, enum operation operation,
                   const char *path);
void watcher_stop(struct watcher *watcher);

/* Stops, for a node that is about to be deleted, which removes the watch for free. */
void watcher_abandon(struct watcher *watcher);

bool watcher_is_idle(const struct watcher *watcher);
bool watcher_is_armed(const struct watcher *watcher);

void watches_fire(struct watches *watches, enum change change, const char *path);
void watches_disconnected(struct watches *watches);

#endif
