zkl_client_dispatch(3)

# NAME

zkl_config_use_dispatch, zkl_client_fd, zkl_client_dispatch - run callbacks from
an event loop

# SYNOPSIS

```
#include <zklock.h>

void zkl_config_use_dispatch(zkl_config *config);
int zkl_client_fd(zkl_client *client);
int zkl_client_dispatch(zkl_client *client);
```

# DESCRIPTION

After *zkl_config_use_dispatch*(), a client's callbacks run only when the
program asks for them, and not on a library thread. Heartbeats and
*zkl_check*(3) do not depend on it, but the news of a loss waits for the loop.

*zkl_client_fd*() gives a descriptor that is readable while callbacks are due.
The client owns it: poll it, but neither read nor close it.

*zkl_client_dispatch*() runs the callbacks that are due, on the calling thread.
A callback must not call it.

# RETURN VALUE

*zkl_client_fd*() returns the descriptor, and *zkl_client_dispatch*() the number
of callbacks that it ran. Both return *ZKL_EMISUSE* for a client that was not
configured for dispatch.

# EXAMPLES

```
struct pollfd ready = {.fd = zkl_client_fd(client), .events = POLLIN};

while (poll(&ready, 1, -1) > 0)
    zkl_client_dispatch(client);
```

# SEE ALSO

*libzklock*(3), *zkl_acquire_async*(3), *zkl_release_async*(3)
