#include "inspector.h"

#include "fixture.h"
#include "server.h"

#include <semaphore.h>
#include <string.h>
#include <utlist.h>

#include <zookeeper/zookeeper.h>

/* Repeats a call whose connection was lost, as happens when a test restarts its server. */
#define PERSIST(result, call)                                                                      \
    AWAIT(((result) = (call)) != ZCONNECTIONLOSS && (result) != ZOPERATIONTIMEOUT)

/* ZOO_PERM_CREATE and the rest are no constant expressions. */
static const struct {
    char letter;
    int bit;
} permissions[] = {{'c', 4}, {'d', 8}, {'r', 1}, {'w', 2}, {'a', 16}};

static zhandle_t *inspector;

static void ignore_log(const char *message)
{
    (void)message;
}

static void on_sync(int result, const char *path, const void *semaphore)
{
    (void)result;
    (void)path;
    if (semaphore)
        sem_post((sem_t *)semaphore);
}

/* The state of a handle is not safe to read from here, so ask it something. */
static zhandle_t *open_handle(const char *hosts, const clientid_t *session)
{
    zhandle_t *opened = zookeeper_init2(hosts, NULL, LONG_SESSION_MS, session, NULL,
                                        ZOO_NO_LOG_CLIENTENV, ignore_log);
    struct Stat stat;
    int result;

    ck_assert_ptr_nonnull(opened);
    zoo_set_servers_resolution_delay(opened, -1);
    PERSIST(result, zoo_exists(opened, "/", false, &stat));
    return opened;
}

/* zookeeper_close() leaks the callbacks that a slow thread has yet to run, so wait for a last one.
 */
static void close_handle(zhandle_t *opened)
{
    sem_t drained;

    sem_init(&drained, false, 0);
    if (zoo_async(opened, "/", on_sync, &drained) == ZOK)
        sem_wait(&drained);
    zookeeper_close(opened);
    sem_destroy(&drained);
}

static zhandle_t *handle(void)
{
    static const char identity[] = USER ":" PASSWORD;

    if (!inspector) {
        inspector = open_handle(servers(), NULL);
        AWAIT(zoo_add_auth(inspector, "digest", identity, sizeof identity - 1, NULL, NULL) == ZOK);
    }
    return inspector;
}

/* Its server may lag behind the one that the library uses. Later reads wait for the sync. */
static zhandle_t *synced(void)
{
    ck_assert_int_eq(zoo_async(handle(), "/", on_sync, NULL), ZOK);
    return inspector;
}

static void expect_zookeeper(int result, int also_fine, const char *path)
{
    ck_assert_msg(result == ZOK || result == also_fine, "%s: %s", path, zerror(result));
}

/* Calls `visit` for `path` and everything below it, children first. */
static void walk(const char *path, void (*visit)(const char *, const struct Stat *, void *),
                 void *arg)
{
    struct String_vector children = {0};
    struct Stat stat;
    int result;

    PERSIST(result, zoo_get_children2(handle(), path, false, &children, &stat));
    expect_zookeeper(result, ZNONODE, path);
    if (result != ZOK)
        return;
    for (int i = 0; i < children.count; i++)
        walk(text("%s/%s", path, children.data[i]), visit, arg);
    deallocate_String_vector(&children);
    visit(path, &stat, arg);
}

static void collect(const char *path, const struct Stat *stat, void *list)
{
    if (stat->ephemeralOwner == 0)
        return;

    struct node *node = scratch(sizeof *node);

    *node = (struct node){.next = *(struct node **)list,
                          .path = path,
                          .name = strrchr(path, '/') + 1,
                          .created = stat->czxid,
                          .session = stat->ephemeralOwner,
                          .version = stat->version};
    *(struct node **)list = node;
}

static int by_age(const struct node *a, const struct node *b)
{
    return (a->created > b->created) - (a->created < b->created);
}

struct node *find_nodes(void)
{
    struct node *nodes = NULL;

    synced();
    walk(root_path(), collect, &nodes);
    LL_SORT(nodes, by_age);
    return nodes;
}

size_t count_nodes(void)
{
    size_t count = 0;

    for (const struct node *node = find_nodes(); node; node = node->next)
        count++;
    return count;
}

struct node *newest_node(void)
{
    struct node *node = find_nodes();

    ck_assert_ptr_nonnull(node);
    while (node->next)
        node = node->next;
    return node;
}

bool node_exists(const char *path)
{
    struct Stat stat;
    int result;

    PERSIST(result, zoo_exists(synced(), path, false, &stat));
    expect_zookeeper(result, ZNONODE, path);
    return result == ZOK;
}

const char *node_data(const char *path)
{
    int size = 2 * ZKL_MAX_DATA;
    char *data = scratch(size + 1);

    expect_zookeeper(zoo_get(synced(), path, false, data, &size, NULL), ZOK, path);
    return data;
}

static const char *describe_entry(const struct ACL *entry)
{
    const char *description = text("%s:%s:", entry->id.scheme, entry->id.id);

    for (size_t i = 0; i < COUNT(permissions); i++)
        if (entry->perms & permissions[i].bit)
            description = text("%s%c", description, permissions[i].letter);
    return description;
}

const char *node_acl(const char *path)
{
    struct ACL_vector acl;
    struct Stat stat;
    const char *description = "";

    expect_zookeeper(zoo_get_acl(synced(), path, &acl, &stat), ZOK, path);
    for (int i = 0; i < acl.count; i++)
        description = text("%s%s%s", description, i ? "," : "", describe_entry(&acl.data[i]));
    deallocate_ACL_vector(&acl);
    return description;
}

void make_path(const char *path)
{
    int parent_length = (int)(strrchr(path, '/') - path);
    int result;

    /* A parent that was there may be an empty container, which the server reaps at any moment. */
    do {
        if (parent_length > 0)
            make_path(text("%.*s", parent_length, path));
        result = zoo_create(handle(), path, "", 0, &ZOO_OPEN_ACL_UNSAFE, ZOO_PERSISTENT, NULL, 0);
    } while (result == ZNONODE);
    expect_zookeeper(result, ZNODEEXISTS, path);
}

const char *make_contender(const char *prefix, const char *data)
{
    int size = (int)strlen(prefix) + 16;
    char *path = scratch(size);

    expect_zookeeper(zoo_create(handle(), prefix, data, (int)strlen(data), &ZOO_OPEN_ACL_UNSAFE,
                                ZOO_EPHEMERAL_SEQUENTIAL, path, size),
                     ZOK, prefix);
    return path;
}

void set_permissions(const char *path, const char *letters)
{
    struct ACL entry = {.perms = ZOO_PERM_ADMIN, .id = ZOO_ANYONE_ID_UNSAFE};

    for (size_t i = 0; i < COUNT(permissions); i++)
        entry.perms |= strchr(letters, permissions[i].letter) ? permissions[i].bit : 0;
    expect_zookeeper(zoo_set_acl(handle(), path, -1, &(struct ACL_vector){1, &entry}), ZOK, path);

    /* A follower may answer before the leader has applied the change, and until then the leader
     * checks writes against the old ACL. A server that has opened a later session has caught up. */
    for (size_t i = 0; i < count_servers(); i++)
        close_handle(open_handle(server_address(i), NULL));
}

void watch_node(const char *path)
{
    struct Stat stat;

    expect_zookeeper(zoo_exists(handle(), path, true, &stat), ZNONODE, path);
}

void set_data(const char *path, const char *data)
{
    expect_zookeeper(zoo_set(handle(), path, data, (int)strlen(data), -1), ZOK, path);
}

void delete_node(const char *path)
{
    expect_zookeeper(zoo_delete(handle(), path, -1), ZNONODE, path);
}

/* A create that was on its way may have added a child since the walk passed. */
static void delete_visited(const char *path, const struct Stat *stat, void *arg)
{
    int result = zoo_delete(handle(), path, -1);

    (void)stat;
    (void)arg;
    if (result == ZNOTEMPTY)
        delete_tree(path);
    else
        expect_zookeeper(result, ZNONODE, path);
}

void delete_tree(const char *path)
{
    synced();
    walk(path, delete_visited, NULL);
}

static void delete_from(const struct node *node, int64_t first, int64_t last)
{
    if (!node)
        return;
    delete_from(node->next, first, last);
    if (node->created >= first && node->created <= last)
        delete_node(node->path);
}

void delete_nodes(int64_t first, int64_t last)
{
    delete_from(find_nodes(), first, last);
}

void end_session(int64_t id, const char password[16])
{
    clientid_t session = {.client_id = id};

    memcpy(session.passwd, password, sizeof session.passwd);
    close_handle(open_handle(servers(), &session));
    node_exists("/"); /* the close does not wait for a slow server, but this does */
}

void inspector_finish(void)
{
    delete_tree(root_path());
    close_handle(inspector);
    inspector = NULL;
}
