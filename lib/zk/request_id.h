/* Defect: libzookeeper numbers all requests of a process from time(0) upward, and crashes when the
 * 32-bit number reaches the reserved values just below zero. Every call that takes an id goes
 * between these two, which keep count and step over those values. */
#ifndef ZK_REQUEST_ID_H
#define ZK_REQUEST_ID_H

#include "zk/client_api.h"

void request_id_take(zhandle_t *handle);
void request_id_done(void);

#endif
