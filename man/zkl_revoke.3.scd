zkl_revoke(3)

# NAME

zkl_revoke, zkl_force_remove - take a lock from its holder

# SYNOPSIS

```
#include <zklock.h>

int zkl_revoke(zkl_client *client, const char *path, int64_t token);
int zkl_force_remove(zkl_client *client, const char *path,
                     int64_t token);
```

# DESCRIPTION

*zkl_revoke*() asks the holder with _token_, which may be *ZKL_EVERY_HOLDER*, to
let go. The holder gets *ZKL_EVENT_REVOKE*, and keeps the lock until it releases.
The call does not wait for that.

*zkl_force_remove*() deletes the node with _token_. The next waiter is granted
the lock at once, so *if the holder is still at work, there are two holders*.

Both block, and wait for ZooKeeper up to the connect timeout.

# RETURN VALUE

*ZKL_OK*, *ZKL_ENOTFOUND* if there is no such holder, or another code from
*zkl_strerror*(3).

# SEE ALSO

*libzklock*(3), *zkl_list*(3), *zkl_lock_on_event*(3), *zklock*(1)
