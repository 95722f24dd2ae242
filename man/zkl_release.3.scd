zkl_release(3)

# NAME

zkl_release, zkl_release_async, zkl_downgrade - let go of a hold

# SYNOPSIS

```
#include <zklock.h>

int zkl_release(zkl_hold *hold);

typedef void zkl_released_fn(int result, void *arg);
int zkl_release_async(zkl_hold *hold, zkl_released_fn *done, void *arg);

int zkl_downgrade(zkl_hold *hold);
```

# DESCRIPTION

*zkl_release*() ends the hold and blocks until its node is gone, up to the
connect timeout. It consumes the handle unless it returns *ZKL_EMISUSE*. A hold
that was lost must be released too. A counted hold ends at its last release.

*zkl_release_async*() does the same without the wait, so a callback may use it.
It also cancels a pending acquire. If it returns *ZKL_OK*, _done_ gets the result
of the release, unless it is NULL.

*zkl_downgrade*() turns an exclusive hold on a read-write lock into a shared one
with the same token, and lets no writer in between. It does not wait for the
server. It refuses a hold that has been re-entered, or one on a set.

# RETURN VALUE

*ZKL_OK*
	From *zkl_release*(): the hold lasted until the call, and a try from any
	other process now finds the node gone.

*ZKL_ELOST*
	The hold did not last until the call. Another holder may have overlapped the
	end of the work.

*ZKL_EUNAVAILABLE*
	No server answered in time. The delete goes on in the background.

*ZKL_EMISUSE*
	Another thread owns the hold, *zkl_release*() was called in a callback, or
	the hold cannot be downgraded. Nothing was changed.

# SEE ALSO

*libzklock*(3), *zkl_acquire*(3), *zkl_hold_ref*(3)
