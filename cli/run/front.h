/* Running a command under a lock takes two processes, each of which ends the job if the other dies.
 *
 *     front        the caller's child, in its process group: relays signals, returns the status
 *      `- keeper   in a session of its own: has the ZooKeeper session and watches the lease
 *          `- job  the command, in the caller's process group again, and its descendants
 */
#ifndef CLI_RUN_FRONT_H
#define CLI_RUN_FRONT_H

#include "options.h"

/* Returns the exit status. */
int front_run(const struct options *options, const zkl_config *config);

#endif
