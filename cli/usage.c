#include "usage.h"

#include "report.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

const char usage_help[] =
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

char *usage_tidy_path(const char *typed)
{
    char *tidy = allocated(calloc(strlen(typed) + 1, 1));
    char *end = tidy;

    for (typed += strspn(typed, BLANKS); *typed != '\0'; typed++) {
        if (*typed != '/' || end == tidy || end[-1] != '/')
            *end++ = *typed;
    }
    while (end > tidy && strchr(BLANKS, end[-1]))
        *--end = '\0';
    if (end > tidy + 1 && end[-1] == '/')
        end[-1] = '\0';
    return tidy;
}

int usage_check_path(const char *path)
{
    if (!path || *path == '\0')
        return fail(EXIT_USAGE, "the lock's path is missing; write zklock /PATH COMMAND, or see "
                                "zklock --help");
    if (path[strspn(path, "0123456789")] == '\0')
        return fail(EXIT_USAGE, "locking a descriptor cannot work, since " NEEDS_A_KEEPER
                                "; write zklock /PATH COMMAND");
    if (*path != '/')
        return fail(EXIT_USAGE,
                    "'%s' is not once, status or break, and a lock's path starts with a slash, as "
                    "/locks/name does; see zklock --help",
                    path);
    return 0;
}

int usage_check_combination(const struct options *options)
{
    if (options->mode == ZKL_SHARED && options->permits != UNSET)
        return fail(EXIT_USAGE, "a semaphore has no shared mode; give -s or --permits, not both");
    if (options->verb == VERB_ONCE && (options->every != UNSET) == (options->key != NULL))
        return fail(EXIT_USAGE, "once needs to know once per what; give either --every or --key");
    if (options->key && *options->key == '\0')
        return fail(EXIT_USAGE, "--key is empty; give the text that names this run");
    if (options->key && options->offset != 0)
        return fail(EXIT_USAGE, "--offset moves the periods of --every; leave it out with --key");
    if (options->force && options->token == UNSET)
        return fail(EXIT_USAGE, "--force needs --token, so that it cannot hit a later holder; "
                                "zklock status shows the token");
    return 0;
}
