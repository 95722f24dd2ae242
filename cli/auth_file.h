/* The auth file: the only source of secrets. No message ever quotes a value from it. */
#ifndef CLI_AUTH_FILE_H
#define CLI_AUTH_FILE_H

#include <zklock.h>

/* Returns 0, or an exit status once the mistake has been reported. */
int auth_file_apply(const char *path, zkl_config *config);

#endif
