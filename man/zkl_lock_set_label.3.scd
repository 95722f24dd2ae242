zkl_lock_set_label(3)

# NAME

zkl_lock_set_label, zkl_lock_set_data, zkl_lock_set_dialect,
zkl_lock_set_weight, zkl_lock_set_max_hold - settings of a lock

# SYNOPSIS

```
#include <zklock.h>

int zkl_lock_set_label(zkl_lock *lock, const char *label);
int zkl_lock_set_data(zkl_lock *lock, const void *data, size_t size);
int zkl_lock_set_dialect(zkl_lock *lock, const char *dialect);
int zkl_lock_set_weight(zkl_lock *lock, unsigned permits);
int zkl_lock_set_max_hold(zkl_lock *lock, int64_t hold_ms,
                          int64_t grace_ms);
```

# DESCRIPTION

Settings belong to the handle, and come before its first acquire.

*zkl_lock_set_label*() sets one line of UTF-8 that listings show beside the host
and the process id. *zkl_lock_set_data*() stores the caller's own bytes in place
of all three. Either takes at most *ZKL_MAX_DATA* bytes.

*zkl_lock_set_dialect*() chooses whose node names to use, so that the lock can
be shared with another library: "curator", "curator-rw", "curator-latch" or
"kazoo".

*zkl_lock_set_weight*() sets how many of a semaphore's permits each acquire
takes, all or none. The default is 1.

*zkl_lock_set_max_hold*() guards against a holder that hangs while its session
lives. The hold is lost _hold_ms_ after its grant, and its node is deleted
_grace_ms_ later if it has not been released.

# RETURN VALUE

*ZKL_OK*; *ZKL_EMISUSE* once the lock has been acquired or has joined a set;
*ZKL_EINVAL* for a bad value, or one that does not suit the recipe;
*ZKL_ELIMIT*; or *ZKL_ENOMEM*.

# SEE ALSO

*libzklock*(3), *zkl_list*(3), *zkl_mutex_new*(3)
