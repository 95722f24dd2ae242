#include "api/statistics.h"

#include "runtime/error.h"

#include <string.h>

void statistics_count(zkl_client *client, zkl_counter counter)
{
    client->statistics.counts[counter]++;
}

void statistics_time(zkl_client *client, zkl_timing timing, duration time)
{
    unsigned long long microseconds = (unsigned long long)(time / MICROSECOND);
    int bits = microseconds == 0 ? 0 : 64 - __builtin_clzll(microseconds);
    client->statistics.timings[timing][bits < ZKL_BUCKETS ? bits : ZKL_BUCKETS - 1]++;
}

static uint64_t read_counter(const zkl_client *client, zkl_counter counter)
{
    switch (counter) {
    case ZKL_COUNT_ACQUIRES:
    case ZKL_COUNT_TIMEOUTS:
    case ZKL_COUNT_LOSSES:
    case ZKL_COUNT_REQUESTS:
        return client->statistics.counts[counter];
    case ZKL_COUNT_RECONNECTS:
        return client->connector.connections > 0 ? client->connector.connections - 1 : 0;
    case ZKL_COUNT_WAITERS:
        return client->session.waiters;
    case ZKL_COUNT_HOLDS:
        return client->session.holds;
    default:
        return 0;
    }
}

uint64_t zkl_client_count(zkl_client *client, zkl_counter counter)
{
    if (client_check(client) != ZKL_OK)
        return 0;
    pthread_mutex_lock(&client->mutex);
    uint64_t count = read_counter(client, counter);
    pthread_mutex_unlock(&client->mutex);
    return count;
}

int zkl_client_timings(zkl_client *client, zkl_timing timing, uint64_t buckets[ZKL_BUCKETS])
{
    int result = client_check(client);
    if (result != ZKL_OK)
        return result;
    if (!buckets || (timing != ZKL_TIME_WAITING && timing != ZKL_TIME_HOLDING))
        return error_invalid("there is no such timing, or `buckets` is NULL");
    pthread_mutex_lock(&client->mutex);
    memcpy(buckets, client->statistics.timings[timing], ZKL_BUCKETS * sizeof *buckets);
    pthread_mutex_unlock(&client->mutex);
    return ZKL_OK;
}
