zkl_client_count(3)

# NAME

zkl_client_count, zkl_client_timings - statistics of a client

# SYNOPSIS

```
#include <zklock.h>

uint64_t zkl_client_count(zkl_client *client, zkl_counter counter);
int zkl_client_timings(zkl_client *client, zkl_timing timing,
                       uint64_t buckets[ZKL_BUCKETS]);
```

# DESCRIPTION

*zkl_client_count*() gives a total since the client was opened, or a level now:

[[ *ZKL_COUNT_ACQUIRES*
:[ grants, without re-entries
|  *ZKL_COUNT_TIMEOUTS*
:  acquires that ran out of time
|  *ZKL_COUNT_LOSSES*
:  holds lost
|  *ZKL_COUNT_RECONNECTS*
:  connections after the first
|  *ZKL_COUNT_REQUESTS*
:  requests sent to ZooKeeper
|  *ZKL_COUNT_WAITERS*
:  acquires pending now
|  *ZKL_COUNT_HOLDS*
:  holds certain now

*zkl_client_timings*() copies a histogram of the time spent waiting for locks
(*ZKL_TIME_WAITING*) or holding them (*ZKL_TIME_HOLDING*). Bucket i counts the
times under 2^i microseconds that fit no earlier bucket. The last of the
*ZKL_BUCKETS* has no end.

# RETURN VALUE

*zkl_client_timings*() returns *ZKL_OK*, or *ZKL_EINVAL* for an unknown
_timing_.

# SEE ALSO

*libzklock*(3)
