/* ZooKeeper's data, with its whole history, so that a server can answer from any point in it. */
#ifndef SIM_TREE_H
#define SIM_TREE_H

#include "core/message.h"
#include "core/name.h"
#include "world.h"

/* Reads the leader's state, with what it has accepted and not yet committed. */
#define LATEST (INT64_MAX - 1)

/* One version of a node. */
struct node {
    const char *path;
    const char *name;
    size_t directory; /* the length of the parent's path */
    struct bytes data;
    struct node_stat stat;
    bool container;
    int32_t counter;
    int64_t born, died; /* zxids */
    struct node *next;  /* among the dead */
    struct node *prev_alive, *next_alive;
};

/* What one transaction did. */
struct effect {
    const char *path;
    enum change change;
    struct effect *next;
};

struct transaction {
    int64_t zxid;
    struct effect *effects;
};

/* One of the first parents starts counting at `counter`. */
void tree_reset(int32_t counter);

struct transaction tree_begin(void);

/* Nodes that exist at LATEST, by `next_alive`. */
struct node *tree_alive(void);

struct node *tree_find(const char *path, int64_t zxid);
int32_t tree_count_children(const char *path, int64_t zxid);
bool node_is_in(const struct node *node, const char *directory);
void tree_read(const struct message *message, int64_t zxid, struct reply *reply);
void tree_write(struct transaction *transaction, const struct message *message, int64_t session,
                struct reply *reply);
void tree_remove(struct transaction *transaction, struct node *node);

#endif
