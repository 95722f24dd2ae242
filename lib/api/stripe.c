/* Stripes: any number of keys share a fixed number of mutexes. */
#include "api/lock.h"
#include "runtime/error.h"

#include <stdio.h>
#include <string.h>

#define FNV_OFFSET_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

/* Part of the stored format: clients that mapped a key differently would not exclude each other.
 * FNV-1a mixes upward only, so the high half is folded into the low. */
unsigned zkl_stripe_index(unsigned stripes, const void *key, size_t size)
{
    const unsigned char *bytes = key;
    uint64_t hash = FNV_OFFSET_BASIS;
    for (size_t i = 0; bytes && i < size; i++)
        hash = (hash ^ bytes[i]) * FNV_PRIME;
    return stripes > 0 ? (unsigned)((hash ^ hash >> 32) % stripes) : 0;
}

int zkl_stripe_new(zkl_client *client, const char *path, unsigned stripes, const void *key,
                   size_t size, zkl_lock **out)
{
    char parent[PATH_SIZE];
    char stripe[PATH_SIZE + sizeof "/stripe-4294967295"];
    int result = lock_path(client, path, parent, out);
    if (result != ZKL_OK)
        return result;
    if (stripes == 0)
        return error_invalid("there must be at least one stripe");
    if (!key && size > 0)
        return error_invalid("the key is NULL");
    (void)snprintf(stripe, sizeof stripe, "%s/stripe-%u", parent + strlen(client->chroot),
                   zkl_stripe_index(stripes, key, size));
    return zkl_mutex_new(client, stripe, out);
}
