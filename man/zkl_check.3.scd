zkl_check(3)

# NAME

zkl_check, zkl_time_left, zkl_lock_held, zkl_token, zkl_token_of, zkl_hold_ref,
zkl_hold_unref - ask about a hold

# SYNOPSIS

```
#include <zklock.h>

int zkl_check(const zkl_hold *hold);
int64_t zkl_time_left(const zkl_hold *hold);
bool zkl_lock_held(zkl_lock *lock);

int64_t zkl_token(const zkl_hold *hold);
int64_t zkl_token_of(const zkl_hold *hold, const zkl_lock *member);

zkl_hold *zkl_hold_ref(zkl_hold *hold);
void zkl_hold_unref(zkl_hold *hold);
```

# DESCRIPTION

None of these talks to ZooKeeper, and all may be called in a callback.

*zkl_check*() returns *ZKL_OK* only while the hold is certain: no conflicting
hold gets *ZKL_OK* at the same moment. It returns *ZKL_EBUSY* while the acquire
is pending, and *ZKL_ELOST* after a loss, which is final.

*zkl_time_left*() tells for how many milliseconds the hold stays certain if no
server answers again, or 0 if it is not certain.

*zkl_lock_held*() tells whether the calling thread has a certain hold on the
lock's path from a blocking acquire.

*zkl_token*() gives the fencing token, or 0 before the grant. The token of an
exclusive hold is above that of every earlier grant on the path, even if the
path was deleted in between. A store that refuses tokens below the highest that
it has seen is safe from a holder that was paused after its last check.

A hold on a set has a token for each member's path. *zkl_token_of*() gives that
of _member_, and *zkl_token*() the lowest.

*zkl_hold_ref*() returns _hold_, and keeps the handle valid for these calls
until *zkl_hold_unref*(), even past its release. It does not keep the lock held.

# EXAMPLES

```
bool write_next_batch(int64_t token);

while (zkl_check(hold) == ZKL_OK && write_next_batch(zkl_token(hold)))
    continue;
```

# SEE ALSO

*libzklock*(3), *zkl_acquire*(3), *zkl_lock_on_event*(3)
