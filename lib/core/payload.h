/* Node data: UTF-8 lines of key=value. docs/formats.md has the keys. */
#ifndef CORE_PAYLOAD_H
#define CORE_PAYLOAD_H

#include "core/text.h"

#include <zklock.h>

/* Curator's request to a holder to let go. */
#define PAYLOAD_REVOKE "__REVOKE__"

/* The data of parents that we made, and so may make again. */
#define PAYLOAD_PARENT "made-by=zklock\n"

/* The mark: this node has been granted. Its value is the node's czxid, which nobody knows when
 * the node is made, so no caller's data can be taken for a mark. */
#define KEY_HELD "held"

/* On a downgraded node: the token of the write node whose place it took. */
#define KEY_TOKEN "token"

/* Room for the longest label, with the host, the pid and one appended number. */
#define PAYLOAD_SIZE (ZKL_MAX_DATA + 512)

/* Writes who we are. `host` is a single line. */
struct bytes payload_identify(const char *host, long pid, char out[PAYLOAD_SIZE]);

/* Writes what payload_identify() wrote, and a label, which is a single line. */
struct bytes payload_label(const char *identity, struct bytes label, char out[PAYLOAD_SIZE]);

/* Writes what either of those wrote, and one more line. */
struct bytes payload_append(struct bytes data, const char *key, int64_t value,
                            char out[PAYLOAD_SIZE]);

/* The value on the first line with `key`; its start is NULL if there is none. */
struct bytes payload_text(struct bytes data, const char *key);

/* The same as a number, or -1. */
int64_t payload_number(struct bytes data, const char *key);

#endif
