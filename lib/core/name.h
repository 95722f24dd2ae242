/* The names of contenders' nodes, ours and our peers'. docs/formats.md has the format. */
#ifndef CORE_NAME_H
#define CORE_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum dialect {
    DIALECT_CURATOR,
    DIALECT_CURATOR_RW,
    DIALECT_CURATOR_LATCH,
    DIALECT_KAZOO,
    DIALECT_UNKNOWN
};

enum access { ACCESS_EXCLUSIVE, ACCESS_SHARED, ACCESS_PERMIT };

#define SEQUENCE_NONE (-1)

/* The server's counter sticks here, or overflows. Such numbers have no order, so sort last. */
#define SEQUENCE_SPENT INT32_MAX

#define SERIAL_MASK 0xffffffU

/* Room for any of our own names. */
#define NAME_SIZE 64

/* Where a semaphore keeps its nodes, as suffixes of its path. kazoo's leases are in the path. */
#define CURATOR_GATE "/locks"
#define CURATOR_LEASES "/leases"
#define KAZOO_GATE "-__lock__"

struct node_name {
    enum dialect dialect;
    enum access access;
    int32_t sequence;
    bool ours; /* made by zklock; the members below are 0 otherwise */
    bool may_downgrade;
    uint16_t permits;
    uint32_t serial; /* tells apart one session's nodes in a parent */
    uint64_t session;
};

/* Returns whether `text` ends in a sequence number, and so is a contender for a lock. Fills in
 * `name` either way, since kazoo's leases have no number. */
bool name_parse(const char *text, struct node_name *name);

/* Writes one of our names and returns its length. Without a sequence number, that is the prefix
 * for a sequential create. */
size_t name_format(const struct node_name *name, char out[NAME_SIZE]);

const char *dialect_name(enum dialect dialect);
enum dialect dialect_named(const char *name);
bool dialect_supports(enum dialect dialect, enum access access);

#endif
