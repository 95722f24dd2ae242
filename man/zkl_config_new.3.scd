zkl_config_new(3)

# NAME

zkl_config_new, zkl_config_free, zkl_config_set_session_timeout,
zkl_config_set_connect_timeout, zkl_config_on_session, zkl_config_on_log -
configure a client

# SYNOPSIS

```
#include <zklock.h>

int zkl_config_new(zkl_config **out);
void zkl_config_free(zkl_config *config);

int zkl_config_set_session_timeout(zkl_config *config,
                                   int64_t timeout_ms);
int zkl_config_set_connect_timeout(zkl_config *config,
                                   int64_t timeout_ms);

typedef void zkl_session_fn(zkl_client *client,
                            zkl_session_state state, void *arg);
void zkl_config_on_session(zkl_config *config, zkl_session_fn *fn,
                           void *arg);

typedef void zkl_log_fn(zkl_log_level level, const char *message,
                        void *arg);
void zkl_config_on_log(zkl_config *config, zkl_log_level level,
                       zkl_log_fn *fn, void *arg);
```

# DESCRIPTION

*zkl_config_new*() makes a configuration with the defaults, for
*zkl_client_open*(3). It belongs to one thread at a time. *zkl_config_free*()
frees it, which may be done as soon as the client is open.

*zkl_config_set_session_timeout*() sets the timeout to ask the servers for: 30 s
by default, and from 100 ms to 1 h. It is how long the locks of a dead holder
stay taken. A hold survives an outage shorter than a third of it.

*zkl_config_set_connect_timeout*() sets how long a try, a release or another
question waits for ZooKeeper: 10 s by default.

*zkl_config_on_session*() has _fn_ called when the session changes state:

*ZKL_SESSION_CONNECTED*
	A server answers.

*ZKL_SESSION_SUSPECT*
	No server answers. Holds are still certain.

*ZKL_SESSION_LOST*
	The session may have expired, and every hold is lost. The client goes on
	trying to connect, and waiters keep waiting.

*zkl_config_on_log*() has _fn_ called with messages of _level_ and more severe
ones. From the most severe, the levels are *ZKL_LOG_ERROR*, *ZKL_LOG_WARNING*,
*ZKL_LOG_INFO* and *ZKL_LOG_DEBUG*. The library is silent without this.

# RETURN VALUE

*ZKL_OK*, *ZKL_EINVAL* for a value that is out of range, or *ZKL_ENOMEM*.

# SEE ALSO

*libzklock*(3), *zkl_client_dispatch*(3), *zkl_config_set_digest*(3)
