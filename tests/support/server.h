/* Talks to the servers past any ZooKeeper client, and controls a server of the test's own. */
#ifndef SUPPORT_SERVER_H
#define SUPPORT_SERVER_H

#include <stddef.h>

/* The servers of servers(), which is "host:port,..." without a chroot. */
size_t count_servers(void);
const char *server_address(size_t index);

/* A connected socket, or -1. */
int dial(const char *address);

/* A socket on a free loopback port. Until it listens, it refuses connections. */
int bind_loopback(int family, unsigned *port);

/* An address that refuses connections until the test is over. */
const char *dead_address(void);

/* Another loopback host, where this port refuses connections until the test is over. */
const char *dead_twin_of(unsigned port);

/* The data watches below root_path(), on all the servers. */
size_t count_watches(void);

/* A figure from the first server's `mntr`. */
long server_metric(const char *name);

/* Starts a server that servers() then names, and that ends with this process. Call it first.
 * Returns its directory. */
const char *use_own_server(void);

/* One of the actions of scripts/zookeeper: "stop", "restart", "pause" or "resume". */
void control_server(const char *action);

#endif
