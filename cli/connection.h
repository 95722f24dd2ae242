/* From the options to a client. These return 0, or an exit status that they have reported. */
#ifndef CLI_CONNECTION_H
#define CLI_CONNECTION_H

#include "options.h"

int connection_configure(const struct options *options, zkl_config **out);
int connection_open(const struct options *options, const zkl_config *config, zkl_client **out);

/* Lists the path of the options. */
int connection_list(const struct options *options, zkl_client *client, zkl_listing **out);

#endif
