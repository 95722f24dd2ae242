/* zklock: flock(1) for a fleet. */
#include "break.h"
#include "connection.h"
#include "options.h"
#include "report.h"
#include "run/front.h"
#include "status/status.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char help[] =
    "Usage: zklock [OPTIONS] /PATH COMMAND [ARG...]    or /PATH -c STRING\n"
    "       zklock once --every D [--offset D] | --key TEXT [--retry N] /PATH COMMAND\n"
    "       zklock status [-r] [--json | --prometheus] [--watch] /PATH\n"
    "       zklock break [-w D] [--token N [--force]] /PATH\n"
    "Runs COMMAND under a lock in ZooKeeper, and stops it if the lock is lost.\n"
    "  -x, -s, --permits N   exclusive (the default), shared, or N holders at once\n"
    "  -n, -w D, -E STATUS   if busy, exit with 1 or STATUS: at once, or after D\n"
    "  -o, --close           release when COMMAND exits, whatever it left running\n"
    "  --servers LIST        host[:port],...[/chroot], or set ZKLOCK_SERVERS\n"
    "  --auth-file FILE      credentials and TLS, or set ZKLOCK_AUTH_FILE\n"
    "  --max-hold D          stop COMMAND after D\n"
    "  --grace D             time from TERM to KILL (an eighth of the session)\n"
    "  --reenter             share the lock of an enclosing zklock\n"
    "  --label TEXT, --dialect NAME, --session-timeout D, --connect-timeout D\n"
    "  --verbose, -h, -V     D is a duration: 6, 0.5, 500ms, 10s, 5m, 1h, 1d\n"
    "Exit: COMMAND's, 1 busy, 64 usage, 69 cannot execute, 75 no ZooKeeper,\n"
    "      76 lock lost, 77 denied, 78 configuration, 124 --max-hold. See zklock(1).\n"
    "Examples:\n"
    "  zklock -w 5m /locks/deploy ./deploy.sh\n"
    "  zklock once --every 1h /jobs/report ./report.sh\n"
    "  zklock status -r /locks\n";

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

int main(int argc, char **argv)
{
    struct options options;
    zkl_config *config;

    int status = options_parse(&options, argc, argv);
    if (status != 0)
        return status;
    if (options.verb == VERB_HELP)
        return fputs(help, stdout) < 0;
    if (options.verb == VERB_VERSION)
        return printf("zklock %s\n", zkl_version()) < 0;

    reserve_standard_descriptors();
    status = connection_configure(&options, &config);
    if (status == 0)
        status = options.command ? front_run(&options, config) : inspect(&options, config);
    zkl_config_free(config);
    return status;
}
