#include "api/listing.h"

#include "api/once_record.h"
#include "core/path.h"
#include "core/payload.h"
#include "runtime/client.h"
#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

/* Copies `text` with a NUL behind it, and moves *cursor on. */
static const char *keep(char **cursor, struct bytes text)
{
    char *copy = *cursor;
    if (text.size > 0)
        memcpy(copy, text.start, text.size);
    copy[text.size] = '\0';
    *cursor += text.size + 1;
    return copy;
}

static int64_t positive_or(int64_t number, int64_t otherwise)
{
    return number > 0 ? number : otherwise;
}

static void read_contender(struct listed_node *node, struct bytes data)
{
    zkl_entry *entry = &node->entry;
    bool downgraded = node->name.ours && node->name.access == ACCESS_SHARED;
    bool marked = node->name.ours && payload_number(data, KEY_HELD) == node->stat.czxid;
    bool exclusive = node->part == PART_QUEUE && node->name.access != ACCESS_SHARED;

    entry->mode = exclusive ? ZKL_EXCLUSIVE : ZKL_SHARED;
    entry->token = positive_or(downgraded ? payload_number(data, KEY_TOKEN) : 0, node->stat.czxid);
    entry->queued_ms = node->stat.created_ms;
    entry->since_ms = marked ? node->stat.modified_ms : node->stat.created_ms;
    entry->revoked = text_equals(data, PAYLOAD_REVOKE);
}

static void read_record(struct listed_node *node, const struct reply *reply)
{
    struct once_record record;
    node->hidden = !once_record_parse(reply, &record);
    node->entry.role = ZKL_ROLE_RECORD;
    node->entry.token = record.token;
    node->entry.queued_ms = record.claimed_ms;
    node->entry.since_ms = record.succeeded_ms;
}

static bool make_room(zkl_listing *listing)
{
    if (listing->count < listing->capacity)
        return true;
    size_t capacity = 2 * listing->capacity + 4;
    struct listed_node *nodes = realloc(listing->nodes, capacity * sizeof *nodes);
    if (!nodes)
        return false;
    listing->nodes = nodes;
    listing->capacity = capacity;
    return true;
}

int listing_add(zkl_listing *listing, const char *path, size_t chroot_size, size_t lock_size,
                enum part part, const struct reply *reply)
{
    enum { STRINGS = 5 };
    struct bytes own = text_of(path);
    struct bytes lock = lock_size > chroot_size
                            ? (struct bytes){path + chroot_size, lock_size - chroot_size}
                            : text_of("/");
    struct bytes host = payload_text(reply->data, "host");
    struct bytes label = payload_text(reply->data, "label");
    size_t size = own.size + lock.size + reply->data.size + host.size + label.size + STRINGS;
    char *cursor = make_room(listing) ? malloc(size) : NULL;
    if (!cursor)
        return error_no_memory();

    struct listed_node *node = &listing->nodes[listing->count++];
    *node = (struct listed_node){.part = part, .stat = reply->stat, .strings = cursor};
    node->path = keep(&cursor, own);
    name_parse(strrchr(path, '/') + 1, &node->name);

    zkl_entry *entry = &node->entry;
    entry->path = keep(&cursor, lock);
    entry->node = node->path + lock_size + (path[lock_size] == '/');
    entry->data = keep(&cursor, reply->data);
    entry->data_size = reply->data.size;
    entry->host = host.start ? keep(&cursor, host) : NULL;
    entry->label = label.start ? keep(&cursor, label) : NULL;
    entry->pid = positive_or(payload_number(reply->data, "pid"), 0);
    if (part == PART_RECORD)
        read_record(node, reply);
    else
        read_contender(node, reply->data);
    return ZKL_OK;
}

int zkl_list(zkl_client *client, const char *path, unsigned flags, zkl_listing **out)
{
    char clean[PATH_SIZE];
    if (!out)
        return error_invalid("`out` is NULL");
    *out = NULL;
    int result = client_check_may_block(client);
    if (result == ZKL_OK)
        result = path_clean(client->chroot, path, clean, thread_fault());
    if (result != ZKL_OK)
        return result;
    if (flags & ~ZKL_LIST_RECURSIVE)
        return error_invalid("this version does not know all of these flags");

    zkl_listing *listing = calloc(1, sizeof *listing);
    if (!listing)
        return error_no_memory();
    result = listing_survey(listing, client, clean, flags & ZKL_LIST_RECURSIVE);
    if (result != ZKL_OK) {
        zkl_listing_free(listing);
        return result;
    }
    listing_rank(listing);
    *out = listing;
    return ZKL_OK;
}

size_t zkl_listing_count(const zkl_listing *listing)
{
    return listing ? listing->count : 0;
}

const zkl_entry *zkl_listing_entry(const zkl_listing *listing, size_t index)
{
    return index < zkl_listing_count(listing) ? &listing->nodes[index].entry : NULL;
}

void zkl_listing_free(zkl_listing *listing)
{
    if (!listing)
        return;
    for (size_t i = 0; i < listing->count; i++)
        free(listing->nodes[i].strings);
    free(listing->nodes);
    free(listing);
}

int zkl_leader(zkl_client *client, const char *path, int64_t *token, char **out)
{
    zkl_listing *listing;
    if (!out)
        return error_invalid("`out` is NULL");
    *out = NULL;
    int result = zkl_list(client, path, 0, &listing);
    if (result != ZKL_OK)
        return result;

    if (zkl_listing_count(listing) == 0 || listing->nodes[0].part != PART_QUEUE)
        result = fault_set(thread_fault(), ZKL_ENOTFOUND, "nobody leads " PATH_FORMAT, path);
    else if (!(*out = strdup(listing->nodes[0].entry.data)))
        result = error_no_memory();
    else if (token)
        *token = listing->nodes[0].entry.token;
    zkl_listing_free(listing);
    return result;
}
