/* ZooKeeper's framing: enough to tell what each frame between a client and a server is about. */
#ifndef SUPPORT_WIRE_H
#define SUPPORT_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both of these are sets, so that a pattern can name several. */
enum direction { REQUEST = 1 << 0, REPLY = 1 << 1, BOTH_WAYS = REQUEST | REPLY };

enum operation {
    OP_HANDSHAKE = 1 << 0,
    OP_AUTH = 1 << 1,
    OP_PING = 1 << 2,
    OP_SYNC = 1 << 3,
    OP_HEARTBEAT = 1 << 4,   /* a delete with a version that no node has */
    OP_CREATE = 1 << 5,      /* of an ephemeral node */
    OP_MAKE_PARENT = 1 << 6, /* any other create */
    OP_DELETE = 1 << 7,
    OP_SET = 1 << 8,
    OP_GET = 1 << 9,
    OP_EXISTS = 1 << 10,
    OP_LIST = 1 << 11,
    OP_UNWATCH = 1 << 12,
    OP_EVENT = 1 << 13,
    OP_CLOSE = 1 << 14,
    OP_MULTI = 1 << 15,
    OP_OTHER = 1 << 16,

    OP_ANY = (1 << 17) - 1,
    OP_WRITES = OP_HEARTBEAT | OP_CREATE | OP_MAKE_PARENT | OP_DELETE | OP_SET,
    OP_WORK = (OP_WRITES & ~OP_HEARTBEAT) | OP_GET | OP_LIST | OP_UNWATCH | OP_EVENT,
};

/* ZooKeeper's results that tests look for or inject. */
enum {
    WIRE_SYSTEM_ERROR = -1,
    WIRE_NO_NODE = -101,
    WIRE_NO_PERMISSION = -102,
    WIRE_AUTH_FAILED = -115,
    WIRE_QUOTA = -125,
    WIRE_THROTTLED = -127
};

struct frame {
    enum direction direction;
    enum operation operation;
    int32_t id;     /* pairs a reply with its request */
    int32_t error;  /* of a reply */
    bool watch;     /* the request sets one */
    bool read_only; /* the handshake accepts a read-only server */
    char path[160]; /* cut short if need be */
    int64_t session;
    char password[16];
};

/* A queue of bytes. */
struct bytes {
    unsigned char *data;
    size_t size;
    unsigned char *block; /* where `data` lies */
    size_t room;          /* behind the data */
};

void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_drop(struct bytes *bytes, size_t size);
void bytes_clear(struct bytes *bytes);

int32_t read_int(const unsigned char *data);
void write_int(unsigned char *data, int32_t value);

/* The size of the first frame, with its length, or 0 if it is not all there. */
size_t frame_size(const struct bytes *bytes);

/* These read the first frame. The first in each direction of a connection is a handshake. */
struct frame parse_handshake(const struct bytes *bytes, enum direction direction);
struct frame parse_request(const struct bytes *bytes);

/* `oldest` is the request that the server has to answer next, if there is one. */
struct frame parse_reply(const struct bytes *bytes, const struct frame *oldest);

/* Whether the request or reply takes part in the strict order of a connection. */
bool is_ordered(const struct frame *frame);

const char *operation_name(enum operation operation);

/* Frames of our own making. */
enum { NO_OP_SIZE = 18, EXPIRY_SIZE = 41, BARE_REPLY_SIZE = 20, PING_ID = -2 };

void make_no_op(unsigned char frame[NO_OP_SIZE], int32_t id);
void make_expiry(unsigned char frame[EXPIRY_SIZE]);
void make_bare_reply(unsigned char frame[BARE_REPLY_SIZE], int32_t id, int32_t error);

#endif
