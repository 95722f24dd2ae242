/* Paths as people type them, made into paths that the server accepts. */
#ifndef CORE_PATH_H
#define CORE_PATH_H

#include "core/fault.h"

#define PATH_SIZE (ZKL_MAX_PATH + 1)

/* Writes `root`, which is clean or empty, and then `typed` without the space around it and without
 * doubled or trailing slashes. So "/" adds nothing, and ZooKeeper's own root comes out as "". */
int path_clean(const char *root, const char *typed, char out[PATH_SIZE], struct fault *fault);

#endif
