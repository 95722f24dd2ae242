/* zklock's public API, for programs that give up at the first error. */
#ifndef BENCH_CLIENT_H
#define BENCH_CLIENT_H

#include "common.h"

#include <zklock.h>

static inline void must(int result)
{
    if (result != ZKL_OK)
        errx(EXIT_FAILURE, "%s: %s", zkl_strerror(result), zkl_error_detail());
}

static inline zkl_client *connected_client(const char *server, const zkl_config *config)
{
    enum { PATIENCE_MS = 60000 };
    zkl_client *client;

    must(zkl_client_open(server, config, &client));
    must(zkl_client_wait(client, PATIENCE_MS));
    return client;
}

#endif
