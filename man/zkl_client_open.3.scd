zkl_client_open(3)

# NAME

zkl_client_open, zkl_client_wait, zkl_client_session_timeout, zkl_client_close -
connect to a ZooKeeper ensemble

# SYNOPSIS

```
#include <zklock.h>

int zkl_client_open(const char *servers, const zkl_config *config,
                    zkl_client **out);
int zkl_client_wait(zkl_client *client, int64_t timeout_ms);
int64_t zkl_client_session_timeout(zkl_client *client);
void zkl_client_close(zkl_client *client);
```

# DESCRIPTION

*zkl_client_open*() makes a client, returns at once and connects in the
background. One client serves any number of locks and threads, and opens a new
session by itself after an expiry. _config_ is NULL for the defaults.

_servers_ is "host[:port],...[/chroot]". The port is 2181 by default, and an
IPv6 address goes in brackets. The client's paths are below the chroot, which is
made if it is missing.

*zkl_client_wait*() blocks until the client is connected, so that a program can
fail early. Other calls do not need it. A _timeout_ms_ of 0 or less means the
connect timeout.

*zkl_client_session_timeout*() gives the session timeout in force, in
milliseconds. Once connected that is the server's choice, which may differ from
the one asked for.

*zkl_client_close*() loses every hold, fails every acquire with *ZKL_ECLOSED*,
runs the callbacks that are due and ends the session. Locks, holds and observers
that are still alive stay safe to use, and must still be freed.

# RETURN VALUE

*zkl_client_open*() returns *ZKL_OK*, *ZKL_EINVAL* for a bad connect string or
setting, *ZKL_ENOTSUP* for TLS or SASL that the library was built without,
or *ZKL_ENOMEM*. *zkl_client_wait*() returns *ZKL_OK*, *ZKL_EUNAVAILABLE*,
*ZKL_EAUTH* or *ZKL_ECLOSED*.

# SEE ALSO

*libzklock*(3), *zkl_config_new*(3), *zkl_mutex_new*(3)
