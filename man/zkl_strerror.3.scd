zkl_strerror(3)

# NAME

zkl_strerror, zkl_error_detail, zkl_version - describe results and the library

# SYNOPSIS

```
#include <zklock.h>

const char *zkl_strerror(int code);
const char *zkl_error_detail(void);
const char *zkl_version(void);
```

# DESCRIPTION

*zkl_strerror*() gives a fixed description of a result.

*zkl_error_detail*() gives one line on the calling thread's latest failure, with
the path, server or ZooKeeper code at fault. Inside a _done_ callback it
describes that callback's result. It is valid until the thread's next call to
the library.

*zkl_version*() gives the version of the library in use, such as "1.2.3".

The library owns all three strings.

# ERRORS

A result is *ZKL_OK*, which is 0, or one of these negative codes. Later versions
may add more.

*ZKL_EBUSY*
	Someone holds the lock or is queued ahead.

*ZKL_EUNAVAILABLE*
	ZooKeeper could not be asked in time.

*ZKL_ELOST*
	The hold is no longer certain, and never will be again.

*ZKL_ECANCELED*
	The acquire was cancelled.

*ZKL_ECLOSED*
	The client is closed.

*ZKL_EINVAL*
	A path, connect string, setting or argument is bad.

*ZKL_EMISUSE*
	The call is not allowed here. Nothing was changed.

*ZKL_ENOMEM*
	The process is out of memory, threads or descriptors.

*ZKL_ELIMIT*
	The call would pass a limit of the library or a quota of the server.

*ZKL_EAUTH*
	Authentication failed, or permission was refused.

*ZKL_EDIALECT*
	A peer on the path cannot see this lock's nodes.

*ZKL_EPERMITS*
	Another client gives the semaphore a different limit.

*ZKL_EEXHAUSTED*
	The path has used up its sequence numbers.

*ZKL_ENOTFOUND*
	There is no such holder or leader.

*ZKL_EDONE*
	The period or key is already claimed.

*ZKL_ECLOCK*
	This host's clock is far from the ensemble's.

*ZKL_ENOTSUP*
	The library was built without TLS or SASL.

*ZKL_ESERVER*
	ZooKeeper refused the request for another reason.

# SEE ALSO

*libzklock*(3)
