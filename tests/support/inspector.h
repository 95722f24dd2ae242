/* A plain ZooKeeper handle, to see what the library stores and to change it as an operator would.
 * It connects on first use, and what it returns lasts until the test is over. */
#ifndef SUPPORT_INSPECTOR_H
#define SUPPORT_INSPECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The inspector's identity. A client with the same one leaves it able to clean up. */
#define USER "tester"
#define PASSWORD "open sesame"

struct node {
    struct node *next;
    const char *path;
    const char *name;
    int64_t created; /* czxid */
    int64_t session;
    int version;
};

/* The ephemeral nodes below root_path(), oldest first. */
struct node *find_nodes(void);
size_t count_nodes(void);
struct node *newest_node(void);

bool node_exists(const char *path);
const char *node_data(const char *path);

/* As zkCli writes it: "world:anyone:cdrwa", with commas between entries. */
const char *node_acl(const char *path);

/* Makes a persistent node, and any missing above it. */
void make_path(const char *path);

/* Makes an ephemeral, sequential node as a peer would, and returns its path. */
const char *make_contender(const char *prefix, const char *data);

/* What anyone may do, in the letters of zkCli. Anyone may still change this. */
void set_permissions(const char *path, const char *letters);

/* Leaves a watch on a path that does not exist. */
void watch_node(const char *path);

void set_data(const char *path, const char *data);
void delete_node(const char *path);
void delete_tree(const char *path);

/* Deletes the ephemeral nodes that were created from `first` to `last`, newest first. */
void delete_nodes(int64_t first, int64_t last);

/* Takes over a session and closes it, which its owner cannot tell from an expiry. */
void end_session(int64_t id, const char password[16]);

/* Removes root_path() and disconnects. */
void inspector_finish(void);

#endif
