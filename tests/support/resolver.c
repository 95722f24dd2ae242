#include "resolver.h"

#include "fixture.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <netdb.h>
#include <string.h>

typedef int resolve_fn(const char *, const char *, const struct addrinfo *, struct addrinfo **);

static _Atomic enum resolver_state resolver_state;
static const char *_Atomic known_address = "127.0.0.1";
static _Atomic unsigned lookups;

void set_resolver(enum resolver_state state)
{
    resolver_state = state;
}

void set_known_host(const char *address)
{
    known_address = address;
}

unsigned count_lookups(void)
{
    return lookups;
}

static bool needs_no_stand_in(const char *host)
{
    struct in6_addr address;

    return !host || inet_pton(AF_INET, host, &address) == 1 ||
           inet_pton(AF_INET6, host, &address) == 1 ||
           (!strstr(host, ".test") && strncmp(servers(), host, strlen(host)) == 0);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                struct addrinfo **found)
{
    resolve_fn *resolve = (resolve_fn *)dlsym(RTLD_NEXT, "getaddrinfo");

    if (needs_no_stand_in(host) || (hints && hints->ai_flags & AI_NUMERICHOST))
        return resolve(host, port, hints, found);
    lookups++;
    while (resolver_state == RESOLVER_HANGING)
        sleep_ms(20);
    if (resolver_state == RESOLVER_DOWN)
        return EAI_AGAIN;
    return strcmp(host, KNOWN_HOST) == 0 ? resolve(known_address, port, hints, found) : EAI_NONAME;
}
