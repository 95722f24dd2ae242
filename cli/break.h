/* zklock break. */
#ifndef CLI_BREAK_H
#define CLI_BREAK_H

#include "options.h"

/* Returns the exit status. */
int break_lock(const struct options *options, zkl_client *client);

#endif
