/* Stands in for getaddrinfo(), so that no name of a test's making reaches a real resolver. */
#ifndef SUPPORT_RESOLVER_H
#define SUPPORT_RESOLVER_H

/* The only made-up name that can resolve. */
#define KNOWN_HOST "zookeeper.test"

enum resolver_state { RESOLVER_UP, RESOLVER_DOWN, RESOLVER_HANGING };

void set_resolver(enum resolver_state state);

/* Where KNOWN_HOST points: 127.0.0.1 at first. */
void set_known_host(const char *address);

/* How often a name has been looked up. */
unsigned count_lookups(void);

#endif
