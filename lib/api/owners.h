/* Which thread has which hold, for re-entry and for zkl_lock_held(). Holds are found by path, so
 * two handles for one lock count as one. */
#ifndef API_OWNERS_H
#define API_OWNERS_H

#include "api/hold.h"

/* Never 0, and never used again once its thread has ended. */
uint64_t owners_this_thread(void);

void owners_add(zkl_hold *hold);
void owners_remove(zkl_hold *hold);

/* The base of this thread's reentrant hold on the lock's path, or NULL. */
zkl_hold *owners_find(const zkl_lock *lock);

#endif
