#include "connection.h"

#include "auth_file.h"
#include "report.h"

static int set_timeouts(const struct options *options, zkl_config *config)
{
    int result = zkl_config_set_connect_timeout(config, options->connect_timeout);

    if (result == ZKL_OK && options->session_timeout != UNSET)
        result = zkl_config_set_session_timeout(config, options->session_timeout);
    return result;
}

int connection_configure(const struct options *options, zkl_config **out)
{
    *out = NULL;
    if (!options->servers)
        return fail(EXIT_CONFIGURATION,
                    "no ZooKeeper servers are set; give --servers HOST:PORT or set ZKLOCK_SERVERS");

    int result = zkl_config_new(out);
    if (result == ZKL_OK)
        result = set_timeouts(options, *out);
    if (result != ZKL_OK)
        return fail_library(result);
    zkl_config_use_dispatch(*out);
    return options->auth_file ? auth_file_apply(options->auth_file, *out) : 0;
}

int connection_open(const struct options *options, const zkl_config *config, zkl_client **out)
{
    int result = zkl_client_open(options->servers, config, out);

    if (result == ZKL_EINVAL)
        return fail(EXIT_CONFIGURATION, "%s; check --servers or ZKLOCK_SERVERS",
                    zkl_error_detail());
    return result == ZKL_OK ? 0 : fail_library(result);
}

int connection_list(const struct options *options, zkl_client *client, zkl_listing **out)
{
    int result = zkl_list(client, options->path, options->recursive ? ZKL_LIST_RECURSIVE : 0, out);

    return result == ZKL_OK ? 0 : fail_library(result);
}
