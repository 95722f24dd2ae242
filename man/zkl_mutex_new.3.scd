zkl_mutex_new(3)

# NAME

zkl_mutex_new, zkl_reentrant_new, zkl_rwlock_new, zkl_semaphore_new,
zkl_election_new, zkl_lockset_new, zkl_stripe_new, zkl_stripe_index,
zkl_lock_free - make a lock

# SYNOPSIS

```
#include <zklock.h>

int zkl_mutex_new(zkl_client *client, const char *path, zkl_lock **out);
int zkl_reentrant_new(zkl_client *client, const char *path,
                      zkl_lock **out);
int zkl_rwlock_new(zkl_client *client, const char *path,
                   zkl_lock **out);
int zkl_semaphore_new(zkl_client *client, const char *path,
                      unsigned permits, zkl_lock **out);
int zkl_election_new(zkl_client *client, const char *path,
                     const char *id, zkl_lock **out);
int zkl_lockset_new(zkl_lock *const *locks, size_t count,
                    zkl_lock **out);
int zkl_stripe_new(zkl_client *client, const char *path,
                   unsigned stripes, const void *key, size_t size,
                   zkl_lock **out);
unsigned zkl_stripe_index(unsigned stripes, const void *key,
                          size_t size);
void zkl_lock_free(zkl_lock *lock);
```

# DESCRIPTION

These make a local handle and send nothing to ZooKeeper. Threads may share a
handle. Every recipe grants in the order of arrival, across threads, processes
and hosts.

*zkl_mutex_new*()
	One holder at a time. Any thread may release a hold, and a second acquire by
	the same thread waits like anyone else's.

*zkl_reentrant_new*()
	A mutex whose hold is owned by a thread, and counted. The owner may acquire
	it again, keeps its token, and releases once for each acquire.

*zkl_rwlock_new*()
	One exclusive holder, or any number of shared ones. Holds from the blocking
	calls are owned by a thread, and counted. An exclusive hold can be
	downgraded; a shared one cannot be upgraded.

*zkl_semaphore_new*()
	Up to _permits_ holders at once, which is at most *ZKL_MAX_PERMITS*. All
	clients must give the same number, or an acquire gets *ZKL_EPERMITS*.

*zkl_election_new*()
	A mutex that publishes _id_, one line of at most *ZKL_MAX_DATA* bytes, for
	*zkl_leader*(3). Acquire to campaign, and release to resign.

*zkl_lockset_new*()
	Takes all of _locks_ or none, in an order that cannot deadlock with other
	sets. The members share one client, and the set keeps them alive. Any thread
	may release a hold. A path that is named twice is taken once, and a set of
	read-write locks can be acquired shared.

*zkl_stripe_new*()
	The mutex that guards the _size_ bytes at _key_, among _stripes_ mutexes
	under _path_. *zkl_stripe_index*() tells which one that is. The mapping is
	the same on every platform and in every release.

*zkl_lock_free*() gives up the handle. Holds keep their lock alive, so it may
come before their release.

# RETURN VALUE

*ZKL_OK*, *ZKL_EINVAL* for a bad path or argument, *ZKL_ELIMIT* or *ZKL_ENOMEM*.

# SEE ALSO

*libzklock*(3), *zkl_acquire*(3), *zkl_lock_on_event*(3),
*zkl_lock_set_label*(3)
