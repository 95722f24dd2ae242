#include "tree.h"

#include <stdio.h>
#include <string.h>
#include <utlist.h>

static struct node *history; /* newest first */
static struct node *alive;
static int64_t last_zxid;
static int32_t first_counter;

void tree_reset(int32_t counter)
{
    history = NULL;
    alive = NULL;
    last_zxid = 0;
    first_counter = counter;
}

struct transaction tree_begin(void)
{
    return (struct transaction){.zxid = ++last_zxid};
}

struct node *tree_alive(void)
{
    return alive;
}

/* Visits the nodes that exist at `zxid`: those alive now and born by then, and then the dead, which
 * are kept in the order of their deaths. */
static struct node *next_at(const struct node *previous, int64_t zxid)
{
    bool among_living = !previous || previous->died == INT64_MAX;
    struct node *node = !previous ? alive : among_living ? previous->next_alive : previous->next;
    for (; among_living && node; node = node->next_alive) {
        if (node->born <= zxid)
            return node;
    }
    for (node = among_living ? history : node; node && node->died > zxid; node = node->next) {
        if (node->born <= zxid)
            return node;
    }
    return NULL;
}

struct node *tree_find(const char *path, int64_t zxid)
{
    struct node *node = next_at(NULL, zxid);
    while (node && strcmp(node->path, path) != 0)
        node = next_at(node, zxid);
    return node;
}

bool node_is_in(const struct node *node, const char *directory)
{
    return strncmp(node->path, directory, node->directory) == 0 &&
           directory[node->directory] == '\0';
}

int32_t tree_count_children(const char *path, int64_t zxid)
{
    int32_t count = 0;
    for (const struct node *node = NULL; (node = next_at(node, zxid));)
        count += node_is_in(node, path);
    return count;
}

/* The server promises no order, so each listing has its own. */
static void list_children(const char *path, int64_t zxid, struct reply *reply)
{
    char **names = world_allocate((size_t)reply->stat.children * sizeof *names);
    for (const struct node *node = NULL; (node = next_at(node, zxid));) {
        if (!node_is_in(node, path))
            continue;
        int64_t place = random_below((int64_t)reply->child_count + 1);
        names[reply->child_count++] = names[place];
        names[place] = (char *)node->name;
    }
    reply->children = names;
}

void tree_read(const struct message *message, int64_t zxid, struct reply *reply)
{
    const struct node *node = tree_find(message->path, zxid);
    if (!node) {
        reply->status = STATUS_NO_NODE;
        return;
    }
    reply->stat = node->stat;
    if (message->operation == OP_GET)
        reply->data = node->data;
    else
        reply->stat.children = tree_count_children(message->path, zxid);
    if (message->operation == OP_LIST)
        list_children(message->path, zxid, reply);
}

static void add_effect(struct transaction *transaction, const char *path, enum change change)
{
    struct effect *effect = world_allocate(sizeof *effect);
    *effect = (struct effect){path, change, NULL};
    LL_APPEND(transaction->effects, effect);
}

static void add_effects(struct transaction *transaction, const struct node *node,
                        enum change change)
{
    add_effect(transaction, node->path, change);
    if (change != CHANGE_DATA)
        add_effect(transaction, world_copy(node->path, node->directory), CHANGE_CHILDREN);
}

static void bury(const struct transaction *transaction, struct node *node)
{
    node->died = transaction->zxid;
    DL_DELETE2(alive, node, prev_alive, next_alive);
    LL_PREPEND(history, node);
}

static struct node *bear(const struct transaction *transaction, struct node model)
{
    struct node *node = world_allocate(sizeof *node);
    *node = model;
    node->born = transaction->zxid;
    node->died = INT64_MAX;
    DL_APPEND2(alive, node, prev_alive, next_alive);
    return node;
}

void tree_remove(struct transaction *transaction, struct node *node)
{
    bury(transaction, node);
    add_effects(transaction, node, CHANGE_DELETED);
}

/* At its end the counter sticks, or, when creates overlap, shows as negative. */
static const char *numbered(const char *prefix, struct node *parent)
{
    char path[256];
    int32_t number = parent->counter;
    if (number == 0 && first_counter > 0 && one_in(2)) {
        number = parent->counter = first_counter;
        first_counter = 0;
    }
    world.numbers_ran_out |= number == INT32_MAX;
    if (number == INT32_MAX && one_in(2))
        number = INT32_MIN + (int32_t)random_below(3);
    return world_copy(path, (size_t)snprintf(path, sizeof path, "%s%010d", prefix, number));
}

static enum status create(struct transaction *transaction, const struct message *message,
                          int64_t session, struct reply *reply)
{
    size_t directory = (size_t)(strrchr(message->path, '/') - message->path);
    struct node *parent = tree_find(world_copy(message->path, directory), LATEST);
    if (!parent && directory > 0)
        return STATUS_NO_NODE;
    bool sequential = parent && message->kind == KIND_SEQUENTIAL;
    const char *path = sequential ? numbered(message->path, parent) : message->path;
    if (tree_find(path, LATEST))
        return STATUS_EXISTS;
    if (parent && parent->counter < INT32_MAX)
        parent->counter++;

    bool ephemeral = sequential || message->kind == KIND_EPHEMERAL;
    struct node *node =
        bear(transaction, (struct node){.path = path,
                                        .name = path + directory + 1,
                                        .directory = directory,
                                        .data = message->data,
                                        .stat.czxid = transaction->zxid,
                                        .stat.owner = ephemeral ? session : 0,
                                        .container = message->kind == KIND_CONTAINER});
    add_effects(transaction, node, CHANGE_CREATED);
    reply->path = path;
    reply->stat = node->stat;
    return STATUS_OK;
}

static enum status alter(struct transaction *transaction, const struct message *message)
{
    struct node *node = tree_find(message->path, LATEST);
    if (!node)
        return STATUS_NO_NODE;
    if (message->version != ANY_VERSION && message->version != node->stat.version)
        return STATUS_BAD_VERSION;
    if (message->operation == OP_SET) {
        bury(transaction, node);
        node = bear(transaction, *node);
        node->data = message->data;
        node->stat.version++;
        add_effects(transaction, node, CHANGE_DATA);
    } else if (node->stat.owner == 0 && tree_count_children(node->path, LATEST) > 0) {
        return STATUS_NOT_EMPTY;
    } else {
        tree_remove(transaction, node);
    }
    return STATUS_OK;
}

void tree_write(struct transaction *transaction, const struct message *message, int64_t session,
                struct reply *reply)
{
    reply->status = message->operation == OP_CREATE ? create(transaction, message, session, reply)
                                                    : alter(transaction, message);
}
