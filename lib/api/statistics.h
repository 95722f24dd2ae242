/* A client's counters. They change only within a step, so they cost no more than an addition. */
#ifndef API_STATISTICS_H
#define API_STATISTICS_H

#include "runtime/client.h"

void statistics_count(zkl_client *client, zkl_counter counter);
void statistics_time(zkl_client *client, zkl_timing timing, duration time);

#endif
