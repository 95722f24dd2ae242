/* What a command line has to look like, apart from how it is parsed. */
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "options.h"

/* Why some of flock's forms are refused. */
#define NEEDS_A_KEEPER "something has to keep the ZooKeeper session alive"

extern const char usage_help[];

/* Spells a path as listings do, with no space around it and no doubled or trailing slash. The
 * caller frees the result. */
char *usage_tidy_path(const char *typed);

/* These return 0, or an exit status once the mistake has been reported. */
int usage_check_path(const char *path);
int usage_check_combination(const struct options *options);

#endif
