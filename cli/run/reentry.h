/* zklock --reenter. The enclosing keeper goes on guarding the command, which is in its tree. */
#ifndef CLI_RUN_REENTRY_H
#define CLI_RUN_REENTRY_H

#include "nesting.h"

/* Takes what nesting_find() gave. Returns the exit status, unless it becomes the command. */
int reentry_run(const struct options *options, const struct enclosing_hold *hold, int tie);

#endif
