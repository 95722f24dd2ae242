zkl_leader(3)

# NAME

zkl_leader, zkl_observer_new, zkl_observer_free - follow an election

# SYNOPSIS

```
#include <zklock.h>

int zkl_leader(zkl_client *client, const char *path, int64_t *token,
               char **out);

typedef void zkl_leader_fn(const char *id, int64_t token, void *arg);
int zkl_observer_new(zkl_client *client, const char *path,
                     zkl_leader_fn *fn, void *arg, zkl_observer **out);
void zkl_observer_free(zkl_observer *observer);
```

# DESCRIPTION

*zkl_leader*() gives the id of the leader of the election at _path_, which the
caller passes to *free*(3), and its fencing token unless _token_ is NULL. It
blocks, and waits for ZooKeeper up to the connect timeout.

*zkl_observer_new*() has _fn_ told who leads now, and of each change, without
taking part. _id_ is borrowed, and NULL while nobody leads. A leader that comes
and goes quickly may be skipped. Once *zkl_observer_free*() returns, _fn_ runs no
more.

These are for finding the leader. A candidate learns whether it leads from its
own hold, with *zkl_check*(3).

# RETURN VALUE

*ZKL_OK*, *ZKL_ENOTFOUND* from *zkl_leader*() if nobody leads, or another code
from *zkl_strerror*(3).

# SEE ALSO

*libzklock*(3), *zkl_election_new*(3)
