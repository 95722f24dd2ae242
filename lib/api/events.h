/* Turns the core's notices into wake-ups and callbacks. All of this runs within a step. */
#ifndef API_EVENTS_H
#define API_EVENTS_H

#include "api/hold.h"

void events_on_notice(struct claim *claim, enum notice notice);

/* Gives the hold the lock's callback, if there is one. */
void events_subscribe(zkl_hold *hold);

/* Wakes or calls whoever waits for the hold's release, and sends its last event. */
void events_released(zkl_hold *hold, int result);

/* The client is closed, so every hold has its last event now. */
void events_close(zkl_client *client);

#endif
