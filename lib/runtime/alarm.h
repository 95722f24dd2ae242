/* The thread that makes a step when the core's deadline comes. It does nothing that can block, so
 * neither DNS nor a slow callback delays a heartbeat or a loss. */
#ifndef RUNTIME_ALARM_H
#define RUNTIME_ALARM_H

#include "runtime/system.h"

#include <zklock.h>

struct alarm {
    int timer;
    pthread_t thread;
    bool started, stopping;
    instant set_for;
};

bool alarm_start(zkl_client *client);

/* With the client's mutex. It never puts the alarm off: one that rings early
 * costs an empty step, while setting it for every step would cost a system call each. */
void alarm_ring_by(struct alarm *alarm, instant deadline);

void alarm_stop(zkl_client *client);

#endif
