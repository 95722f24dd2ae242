/* uthash, set to leave an item's hh.tbl NULL when memory runs out, and not to exit. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#endif
