libzklock(3)

# NAME

libzklock - distributed locks on ZooKeeper

# SYNOPSIS

```
#include <zklock.h>
```

Compile and link with the flags from *pkg-config --cflags --libs zklock*.

# DESCRIPTION

A _client_ is one ZooKeeper session at a time. A _lock_ is a path and a recipe:
cheap, local and shared between threads. A _hold_ is one acquisition. Every
recipe uses the same calls to acquire, check and release.

A hold is _certain_ for as long as ZooKeeper cannot have granted the lock to
anyone else. The library works that out on the holder's own clock, so the holder
learns of a loss before the next holder starts, even when it is cut off. A
process can still be paused between a check and the work that follows it: give
the hold's fencing token to whatever the lock protects.

[[ *zkl_client_open*(3)
:[ clients and connect strings
|  *zkl_config_new*(3)
:  timeouts, session events and logging
|  *zkl_config_set_digest*(3)
:  credentials, TLS and ACLs
|  *zkl_client_dispatch*(3)
:  event loops
|  *zkl_mutex_new*(3)
:  the recipes
|  *zkl_lock_set_label*(3)
:  settings of a lock
|  *zkl_lock_on_event*(3)
:  being told of a loss
|  *zkl_acquire*(3)
:  taking a lock
|  *zkl_check*(3)
:  certainty and fencing tokens
|  *zkl_release*(3)
:  letting go
|  *zkl_list*(3)
:  holders and waiters
|  *zkl_revoke*(3)
:  taking a lock from its holder
|  *zkl_leader*(3)
:  following an election
|  *zkl_once_per_period*(3)
:  running a job once
|  *zkl_client_count*(3)
:  statistics
|  *zkl_strerror*(3)
:  results

## Threads and callbacks

Any thread may call any function. A client's callbacks run one at a time, with
no library lock held, on a library thread or in *zkl_client_dispatch*(3). A slow
callback delays other callbacks, but neither heartbeats nor *zkl_check*(3). A
function that blocks returns *ZKL_EMISUSE* inside a callback.

The library prints nothing and installs no signal handlers, and its threads
block all signals. After *fork*(2), the child gets *ZKL_EMISUSE* from the
parent's handles and opens a client of its own.

## Ownership

Strings and data are copied. A function with an _out_ parameter sets _\*out_ to
NULL when it fails. A callback borrows its arguments until it returns. A hold
keeps its lock alive, and locks and holds stay safe to free after their client
is closed.

## Paths

A path is absolute, in UTF-8, and at most *ZKL_MAX_PATH* bytes long with the
chroot. Missing parents are made as container nodes, which ZooKeeper removes
once they are empty.

# EXAMPLES

```
#include <inttypes.h>
#include <stdio.h>
#include <zklock.h>

int main(void)
{
    zkl_client *client = NULL;
    zkl_lock *lock = NULL;
    zkl_hold *hold;

    int result = zkl_client_open("zk1,zk2,zk3/shop", NULL, &client);
    if (result == ZKL_OK)
        result = zkl_mutex_new(client, "/locks/order/42", &lock);
    if (result == ZKL_OK)
        result = zkl_acquire(lock, 3000, &hold);
    if (result == ZKL_OK) {
        printf("token %" PRId64 "\\n", zkl_token(hold));
        result = zkl_release(hold);
    }
    if (result != ZKL_OK)
        fprintf(stderr, "%s\\n", zkl_error_detail());

    zkl_lock_free(lock);
    zkl_client_close(client);
    return result != ZKL_OK;
}
```

# SEE ALSO

*zklock*(1)
