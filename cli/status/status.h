/* zklock status. */
#ifndef CLI_STATUS_STATUS_H
#define CLI_STATUS_STATUS_H

#include "options.h"

/* Returns the exit status. */
int status_show(const struct options *options, zkl_client *client);

/* The formats, which write to stdout. `now` is the wall clock. */
void status_print_table(const zkl_listing *listing, const struct options *options, int64_t now);
void status_print_json(const zkl_listing *listing, int64_t now);
void status_print_prometheus(const zkl_listing *listing, const struct options *options,
                             int64_t now);

#endif
