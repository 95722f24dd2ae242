/* The log hook. Lines go out as callbacks do, so the hook runs with no lock held. */
#ifndef RUNTIME_LOG_H
#define RUNTIME_LOG_H

#include <zklock.h>

/* Drops the line if memory is short, or the hook is far behind. */
__attribute__((format(printf, 3, 4))) void log_line(zkl_client *client, zkl_log_level level,
                                                    const char *format, ...);

#endif
