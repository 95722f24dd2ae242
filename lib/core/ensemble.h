/* The connect string: "host[:port],...[/chroot]". */
#ifndef CORE_ENSEMBLE_H
#define CORE_ENSEMBLE_H

#include "core/path.h"

#define MAX_SERVERS 32

struct server {
    char host[256]; /* a name or an address, without brackets */
    uint16_t port;
};

struct ensemble {
    struct server servers[MAX_SERVERS];
    size_t count;
    char chroot[PATH_SIZE]; /* clean; empty if there is none */
};

int ensemble_parse(const char *typed, struct ensemble *ensemble, struct fault *fault);

#endif
