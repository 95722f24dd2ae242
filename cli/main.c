/* zklock: flock(1) for a fleet. */
#include "break.h"
#include "connection.h"
#include "options.h"
#include "report.h"
#include "run/front.h"
#include "status/status.h"
#include "usage.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Our own descriptors must not take the place of a standard one that the caller closed. These
 * stand-ins are closed again when the command is executed. */
static void reserve_standard_descriptors(void)
{
    int descriptor;

    do {
        descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

static int inspect(const struct options *options, const zkl_config *config)
{
    zkl_client *client;
    int status = connection_open(options, config, &client);

    if (status != 0)
        return status;
    status =
        options->verb == VERB_STATUS ? status_show(options, client) : break_lock(options, client);
    zkl_client_close(client);
    return status;
}

static int describe(enum verb verb)
{
    if (verb == VERB_HELP)
        fputs(usage_help, stdout);
    else
        printf("zklock %s\n", zkl_version());
    return flush_output();
}

static int act(const struct options *options)
{
    zkl_config *config;

    if (options->verb == VERB_HELP || options->verb == VERB_VERSION)
        return describe(options->verb);

    reserve_standard_descriptors();
    int status = connection_configure(options, &config);
    if (status == 0)
        status = options->command ? front_run(options, config) : inspect(options, config);
    zkl_config_free(config);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    int status = options_parse(&options, argc, argv);

    if (status == 0)
        status = act(&options);
    free(options.path);
    return status;
}
