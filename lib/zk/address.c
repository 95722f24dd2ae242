#include "zk/address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

/* Linux connects the unspecified address to loopback, and that is what the socket then reports. */
static const char *as_connected(const char *host)
{
    if (strcmp(host, "0.0.0.0") == 0)
        return "127.0.0.1";
    return strcmp(host, "::") == 0 ? "::1" : host;
}

bool address_from(struct address *address, const struct sockaddr *socket_address, socklen_t size)
{
    char host[64];
    char port[8];
    if (getnameinfo(socket_address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    (void)snprintf(address->text, sizeof address->text, "%s:%s", as_connected(host), port);
    return true;
}

bool address_matches(const struct address *address, const struct sockaddr *socket_address,
                     socklen_t size)
{
    struct address other;
    return address_from(&other, socket_address, size) && strcmp(address->text, other.text) == 0;
}
