zkl_list(3)

# NAME

zkl_list, zkl_listing_count, zkl_listing_entry, zkl_listing_free - list holders
and waiters

# SYNOPSIS

```
#include <zklock.h>

int zkl_list(zkl_client *client, const char *path, unsigned flags,
             zkl_listing **out);
size_t zkl_listing_count(const zkl_listing *listing);
const zkl_entry *zkl_listing_entry(const zkl_listing *listing,
                                   size_t index);
void zkl_listing_free(zkl_listing *listing);
```

# DESCRIPTION

*zkl_list*() lists the holders and waiters of _path_ in queue order, other
libraries' included. _flags_ is 0, or *ZKL_LIST_RECURSIVE* to list those of every
lock below _path_ too, by path. It blocks, and waits for ZooKeeper up to the
connect timeout.
The listing may be out of date by the time it returns: show it, but use
*zkl_check*(3) to decide whether to work.

*zkl_listing_count*() gives the number of entries, and *zkl_listing_entry*() one
of them, counted from 0. They last until *zkl_listing_free*().

Only the library makes a *zkl_entry*, and later versions add members at its end.
Its text is other people's, so escape it wherever it goes. Times are the
ensemble's, in milliseconds since 1970.

_path_, _node_
	The lock, and the node's path below it.

_role_
	*ZKL_ROLE_HOLDER*, *ZKL_ROLE_WAITER*, or *ZKL_ROLE_RECORD* for what
	*zkl_once_per_period*(3) keeps.

_mode_, _token_
	Exclusive or shared, and the fencing token.

_queued_ms_
	When it joined the queue. For a record, the latest claim.

_since_ms_
	When the hold began, else 0. For a record, the latest success, else 0.

_host_, _label_, _pid_
	NULL, NULL and 0 if they are not published.

_data_, _data_size_
	The node's data, followed by a NUL that is not counted.

_permits_
	A semaphore's limit if it is known, else 0.

_revoked_
	Whether it has been asked to let go.

The nodes are read one by one, so a contender that comes, goes or moves up
meanwhile may be missing. A semaphore's holder that is a peer, or whose
connection broke while it queued, may also be listed as a waiter for one round
trip after its grant.

# RETURN VALUE

*zkl_list*() returns *ZKL_OK* or a code from *zkl_strerror*(3).

# EXAMPLES

```
zkl_listing *listing;

if (zkl_list(client, "/locks/backup", 0, &listing) == ZKL_OK) {
    for (size_t i = 0; i < zkl_listing_count(listing); i++)
        printf("%" PRId64 "\\n", zkl_listing_entry(listing, i)->token);
    zkl_listing_free(listing);
}
```

# SEE ALSO

*libzklock*(3), *zkl_revoke*(3), *zklock*(1)
