zkl_lock_on_event(3)

# NAME

zkl_lock_on_event - be told what happens to the holds on a lock

# SYNOPSIS

```
#include <zklock.h>

typedef void zkl_event_fn(zkl_hold *hold, zkl_event event, void *arg);
void zkl_lock_on_event(zkl_lock *lock, zkl_event_fn *fn, void *arg);
```

# DESCRIPTION

*zkl_lock_on_event*() has _fn_ called for the acquires through _lock_ that begin
after it. It is set on the lock so that no event can come before the callback.
_fn_ borrows _hold_ until it returns.

*ZKL_EVENT_QUEUED*
	The acquire has its place in the queue, and must wait.

*ZKL_EVENT_SUSPECT*
	No server answers. The hold is certain while *zkl_check*(3) says so.

*ZKL_EVENT_RESTORED*
	A server answers again, and the hold has survived.

*ZKL_EVENT_LOST*
	The hold is over, for good. Stop the work, then release. The node stays
	until the release or the end of the session.

*ZKL_EVENT_REVOKE*
	Someone has called *zkl_revoke*(3). The hold stays certain.

*ZKL_EVENT_RELEASED*
	The last event: the hold was released, or its client closed.

An event waits its turn behind the client's other callbacks. *zkl_check*(3) does
not, and is the test to make before each step of the work.

# SEE ALSO

*libzklock*(3), *zkl_client_dispatch*(3), *zkl_config_on_session*(3)
