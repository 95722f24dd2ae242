#include "wire.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zookeeper/proto.h>

enum { EVENT_ID = -1, AUTH_ID = -4, EPHEMERAL_FLAG = 1 };

/* Reads a frame from front to back. What lies past its end reads as zeros. */
struct reader {
    const unsigned char *data;
    size_t left;
};

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (size > bytes->room) {
        size_t capacity = 2 * (bytes->size + size);
        unsigned char *block = malloc(capacity);

        if (!block)
            abort();
        if (bytes->size > 0)
            memcpy(block, bytes->data, bytes->size);
        free(bytes->block);
        *bytes = (struct bytes){block, bytes->size, block, capacity - bytes->size};
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    bytes->room -= size;
}

void bytes_drop(struct bytes *bytes, size_t size)
{
    bytes->data += size;
    bytes->size -= size;
}

void bytes_clear(struct bytes *bytes)
{
    free(bytes->block);
    *bytes = (struct bytes){0};
}

int32_t read_int(const unsigned char *data)
{
    uint32_t value;

    memcpy(&value, data, sizeof value);
    return (int32_t)be32toh(value);
}

void write_int(unsigned char *data, int32_t value)
{
    uint32_t swapped = htobe32((uint32_t)value);

    memcpy(data, &swapped, sizeof swapped);
}

size_t frame_size(const struct bytes *bytes)
{
    size_t size = bytes->size < 4 ? SIZE_MAX : 4 + (size_t)(uint32_t)read_int(bytes->data);

    return size <= bytes->size ? size : 0;
}

static struct reader start_reading(const struct bytes *bytes)
{
    return (struct reader){bytes->data + 4, frame_size(bytes) - 4};
}

/* Copies up to `room` of the next `size` bytes. */
static void take_bytes(struct reader *reader, size_t size, void *out, size_t room)
{
    size = size < reader->left ? size : reader->left;
    if (out)
        memcpy(out, reader->data, size < room ? size : room);
    reader->data += size;
    reader->left -= size;
}

static int32_t take_int(struct reader *reader)
{
    unsigned char data[4] = {0};

    take_bytes(reader, sizeof data, data, sizeof data);
    return read_int(data);
}

static int64_t take_long(struct reader *reader)
{
    uint64_t value = 0;

    take_bytes(reader, sizeof value, &value, sizeof value);
    return (int64_t)be64toh(value);
}

static bool take_bool(struct reader *reader)
{
    unsigned char value = 0;

    take_bytes(reader, 1, &value, 1);
    return value != 0;
}

static void take_buffer(struct reader *reader, void *out, size_t room)
{
    int32_t size = take_int(reader);

    take_bytes(reader, size > 0 ? (size_t)size : 0, out, room);
}

struct frame parse_handshake(const struct bytes *bytes, enum direction direction)
{
    struct reader reader = start_reading(bytes);
    struct frame frame = {.direction = direction, .operation = OP_HANDSHAKE};

    take_int(&reader); /* the protocol's version */
    if (direction == REQUEST)
        take_long(&reader); /* the last transaction seen */
    take_int(&reader);      /* the timeout */
    frame.session = take_long(&reader);
    take_buffer(&reader, frame.password, sizeof frame.password);
    frame.read_only = take_bool(&reader);
    return frame;
}

static enum operation classify_create(struct reader *reader)
{
    take_buffer(reader, NULL, 0);
    for (int32_t entries = take_int(reader); entries > 0 && reader->left > 0; entries--) {
        take_int(reader);
        take_buffer(reader, NULL, 0);
        take_buffer(reader, NULL, 0);
    }
    return take_int(reader) & EPHEMERAL_FLAG ? OP_CREATE : OP_MAKE_PARENT;
}

/* `reader` stands behind the path. */
static enum operation classify(int32_t type, struct reader *reader)
{
    switch (type) {
    case ZOO_CREATE_OP:
    case ZOO_CREATE2_OP:
    case ZOO_CREATE_CONTAINER_OP:
        return classify_create(reader);
    case ZOO_DELETE_OP:
        return take_int(reader) == INT32_MAX ? OP_HEARTBEAT : OP_DELETE;
    case ZOO_GETCHILDREN_OP:
    case ZOO_GETCHILDREN2_OP:
        return OP_LIST;
    case ZOO_GETDATA_OP:
        return OP_GET;
    case ZOO_EXISTS_OP:
        return OP_EXISTS;
    case ZOO_SETDATA_OP:
        return OP_SET;
    case ZOO_REMOVE_WATCHES:
        return OP_UNWATCH;
    case ZOO_SYNC_OP:
        return OP_SYNC;
    case ZOO_PING_OP:
        return OP_PING;
    case ZOO_SETAUTH_OP:
        return OP_AUTH;
    case ZOO_CLOSE_OP:
        return OP_CLOSE;
    case ZOO_MULTI_OP:
        return OP_MULTI;
    default:
        return OP_OTHER;
    }
}

struct frame parse_request(const struct bytes *bytes)
{
    struct reader reader = start_reading(bytes);
    struct frame frame = {.direction = REQUEST, .id = take_int(&reader)};
    int32_t type = take_int(&reader);

    take_buffer(&reader, frame.path, sizeof frame.path - 1);
    frame.operation = classify(type, &reader);
    frame.watch = frame.operation & (OP_LIST | OP_GET | OP_EXISTS) && take_bool(&reader);
    return frame;
}

struct frame parse_reply(const struct bytes *bytes, const struct frame *oldest)
{
    struct reader reader = start_reading(bytes);
    struct frame frame = {.id = take_int(&reader), .operation = OP_OTHER};

    if (oldest && oldest->id == frame.id)
        frame = *oldest;
    else if (frame.id == PING_ID)
        frame.operation = OP_PING;
    else if (frame.id == AUTH_ID)
        frame.operation = OP_AUTH;
    else if (frame.id == EVENT_ID)
        frame.operation = OP_EVENT;
    frame.direction = REPLY;
    take_long(&reader); /* the server's last transaction */
    frame.error = take_int(&reader);
    if (frame.operation == OP_EVENT) {
        take_long(&reader); /* its type and the session's state */
        take_buffer(&reader, frame.path, sizeof frame.path - 1);
    }
    return frame;
}

bool is_ordered(const struct frame *frame)
{
    return !(frame->operation & (OP_HANDSHAKE | OP_AUTH | OP_PING | OP_EVENT));
}

const char *operation_name(enum operation operation)
{
    static const char *const names[] = {
        "handshake", "auth",   "ping", "sync",    "heartbeat", "create", "parent", "delete", "set",
        "get",       "exists", "list", "unwatch", "event",     "close",  "multi",  "other"};

    return names[ffs((int)operation) - 1];
}

/* Asks whether the root exists. */
void make_no_op(unsigned char frame[NO_OP_SIZE], int32_t id)
{
    write_int(frame, NO_OP_SIZE - 4);
    write_int(frame + 4, id);
    write_int(frame + 8, ZOO_EXISTS_OP);
    write_int(frame + 12, 1);
    frame[16] = '/';
    frame[17] = false;
}

/* The answer to a handshake, with no timeout, session or password. */
void make_expiry(unsigned char frame[EXPIRY_SIZE])
{
    memset(frame, 0, EXPIRY_SIZE);
    write_int(frame, EXPIRY_SIZE - 4);
    write_int(frame + 20, 16);
}

void make_bare_reply(unsigned char frame[BARE_REPLY_SIZE], int32_t id, int32_t error)
{
    memset(frame, 0, BARE_REPLY_SIZE);
    write_int(frame, BARE_REPLY_SIZE - 4);
    write_int(frame + 4, id);
    write_int(frame + 16, error);
}
