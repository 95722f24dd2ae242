/* What the outputs say about an entry of a listing. */
#ifndef CLI_ENTRY_H
#define CLI_ENTRY_H

#include <zklock.h>

/* "holder", "waiter" or "record". */
const char *entry_role(const zkl_entry *entry);

/* "exclusive", "shared" or "permit". */
const char *entry_mode(const zkl_entry *entry);

/* How long it has held or waited, or how long ago the record was claimed. Never negative, though
 * `now` and the entry come from different clocks. */
int64_t entry_age(const zkl_entry *entry, int64_t now);

/* The label, or else the data of a node that is not in our format, which peers use as an id. */
const char *entry_label(const zkl_entry *entry, size_t *size);

/* Such as "web1 pid 42 (deploy), token 7", not yet escaped. The caller frees it. */
char *entry_owner(const zkl_entry *entry);

bool entry_is_ours(const zkl_entry *entry);

/* NULL if there is none. */
const zkl_entry *contender_with_token(const zkl_listing *listing, int64_t token);

#endif
