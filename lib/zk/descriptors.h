/* The descriptors that libzookeeper opens and does not show: a socket and a pipe for each handle.
 *
 * Defects: neither is close-on-exec, and no call leaves a connection without ending its session. */
#ifndef ZK_DESCRIPTORS_H
#define ZK_DESCRIPTORS_H

#include "zk/client_api.h"
#include "zk/link.h"

/* The lowest free numbers, which the pipe will be among. */
struct free_descriptors {
    int numbers[16];
    size_t count;
};

void descriptors_before_open(struct free_descriptors *candidates);
void descriptors_after_open(const struct free_descriptors *candidates);

/* Where the I/O thread keeps the number of its socket, which it may change at any time. */
const volatile int *descriptors_socket_of(zhandle_t *handle);

/* Keeps the handle's connected socket from children. */
void descriptors_protect_socket(zhandle_t *handle, const struct address *server);

/* A duplicate of the handle's socket if that is connected to `server`, else -1. */
int descriptors_borrow_socket(zhandle_t *handle, const struct address *server);

/* Ends the handle's connection, or its attempt at one, if that is to `server`. */
void descriptors_shut_socket(zhandle_t *handle, const struct address *server);

#endif
