/* One numeric address of one server. */
#ifndef ZK_ADDRESS_H
#define ZK_ADDRESS_H

#include <stdbool.h>
#include <sys/socket.h>

struct address {
    char text[80]; /* "host:port", without brackets, as libzookeeper wants it */
};

bool address_from(struct address *address, const struct sockaddr *socket_address, socklen_t size);
bool address_matches(const struct address *address, const struct sockaddr *socket_address,
                     socklen_t size);

#endif
