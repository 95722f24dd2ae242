zkl_acquire(3)

# NAME

zkl_acquire, zkl_acquire_shared, zkl_acquire_async, zkl_lock_cancel - take a
lock

# SYNOPSIS

```
#include <zklock.h>

int zkl_acquire(zkl_lock *lock, int64_t timeout_ms, zkl_hold **out);
int zkl_acquire_shared(zkl_lock *lock, int64_t timeout_ms,
                       zkl_hold **out);

typedef void zkl_done_fn(zkl_hold *hold, int result, void *arg);
int zkl_acquire_async(zkl_lock *lock, zkl_mode mode, int64_t timeout_ms,
                      zkl_done_fn *done, void *arg, zkl_hold **out);

void zkl_lock_cancel(zkl_lock *lock);
```

# DESCRIPTION

*zkl_acquire*() blocks until the lock is granted or _timeout_ms_ has passed.
*zkl_acquire_shared*() does the same for the shared side of a read-write lock.
The caller passes _\*out_ to *zkl_release*(3) once for each success.

*ZKL_FOREVER* is a timeout that never ends. One of 0 or less is a try, which
waits only for the server's answer, up to the connect timeout. A timed acquire
may wait up to 200 ms longer for an answer that is on its way.

*zkl_acquire_async*() starts an acquire in _mode_, *ZKL_EXCLUSIVE* or
*ZKL_SHARED*, and returns. If it returns an error, _done_ never runs. Otherwise
_\*out_ is set first, _done_ runs exactly once and never inline, and the caller
releases _\*out_ once whatever the result. Reentrant mutexes refuse it.

*zkl_lock_cancel*() ends every pending and later acquire through this handle.
Holds that were granted, and other handles for the path, go on. To cancel one
asynchronous acquire, release its hold.

# RETURN VALUE

*ZKL_OK*, or a code from *zkl_strerror*(3). These are the usual ones:

*ZKL_EBUSY*
	The time is up, and someone holds the lock or is queued ahead.

*ZKL_EUNAVAILABLE*
	The time is up, and ZooKeeper could not be asked.

*ZKL_ECANCELED*, *ZKL_ECLOSED*
	The acquire was cancelled, or its client closed.

*ZKL_EMISUSE*
	A blocking call inside a callback, or an upgrade from shared to exclusive.

# EXAMPLES

```
int result = zkl_acquire(lock, 0, &hold);

if (result == ZKL_EBUSY)
    puts("another host is at it");
else if (result != ZKL_OK)
    fprintf(stderr, "%s\\n", zkl_error_detail());
```

# SEE ALSO

*libzklock*(3), *zkl_check*(3), *zkl_mutex_new*(3), *zkl_release*(3)
