/* What the core says to ZooKeeper and hears from it, free of any client's types. */
#ifndef CORE_MESSAGE_H
#define CORE_MESSAGE_H

#include "core/text.h"

enum operation {
    OP_CREATE,
    OP_DELETE,
    OP_SET,
    OP_GET,
    OP_EXISTS,
    OP_LIST,
    OP_SYNC,
    OP_UNWATCH_DATA, /* these two get no reply */
    OP_UNWATCH_CHILDREN
};

enum node_kind { KIND_PERSISTENT, KIND_CONTAINER, KIND_EPHEMERAL, KIND_SEQUENTIAL };

#define ANY_VERSION (-1)

/* No node reaches this version, so a write that expects it passes the quorum and does nothing. */
#define IMPOSSIBLE_VERSION INT32_MAX

struct message {
    enum operation operation;
    const char *path;    /* absolute, with the chroot */
    struct bytes data;   /* create, set */
    enum node_kind kind; /* create */
    int32_t version;     /* delete, set */
    bool watch;          /* get, exists, list */
};

/* An unknown outcome is no status: it ends the connection. */
enum status {
    STATUS_OK,
    STATUS_NO_NODE,
    STATUS_EXISTS,
    STATUS_BAD_VERSION,
    STATUS_NOT_EMPTY,
    STATUS_NO_PERMISSION,
    STATUS_OVER_QUOTA,
    STATUS_REFUSED
};

struct node_stat {
    int64_t czxid;
    int64_t created_ms;
    int64_t modified_ms;
    int64_t owner; /* the session of an ephemeral node, else 0 */
    int32_t version;
    int32_t children;
};

struct reply {
    enum status status;
    int code;              /* ZooKeeper's own, for messages */
    struct node_stat stat; /* create, set, get, exists */
    const char *path;      /* create */
    struct bytes data;     /* get */
    char *const *children; /* list */
    size_t child_count;
};

enum change { CHANGE_CREATED, CHANGE_DELETED, CHANGE_DATA, CHANGE_CHILDREN };

#endif
