/* Getting a holder out: by asking, or by force. A node's name is never used twice, so a request
 * that is repeated or late cannot reach a later holder. */
#include "api/listing.h"

#include "core/payload.h"
#include "runtime/call.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_target(const struct listed_node *node, enum operation operation, int64_t token)
{
    const zkl_entry *entry = &node->entry;
    bool eligible = entry->role == ZKL_ROLE_HOLDER ||
                    (entry->role == ZKL_ROLE_WAITER && operation == OP_DELETE);
    return eligible && (token == ZKL_EVERY_HOLDER || token == entry->token);
}

static int not_found(const char *path, int64_t token)
{
    if (token == ZKL_EVERY_HOLDER)
        return fault_set(thread_fault(), ZKL_ENOTFOUND, "nobody holds " PATH_FORMAT, path);
    return fault_set(thread_fault(), ZKL_ENOTFOUND,
                     "no holder of " PATH_FORMAT " has token %" PRId64, path, token);
}

static int address_targets(const zkl_listing *listing, struct message message, int64_t token,
                           struct call *calls, size_t *count)
{
    for (size_t i = 0; i < listing->count; i++) {
        const struct listed_node *node = &listing->nodes[i];
        if (!is_target(node, message.operation, token))
            continue;

        /* New data would use up the watch of the next LeaderLatch, which then never leads. */
        if (message.operation == OP_SET && node->name.dialect == DIALECT_CURATOR_LATCH)
            return fault_set(thread_fault(), ZKL_EMISUSE,
                             PATH_FORMAT " is a leader latch, whose holder cannot be asked to let "
                                         "go; stop its process",
                             node->entry.path);
        message.path = node->path;
        calls[(*count)++].message = message;
    }
    return ZKL_OK;
}

/* A node that a repeated request finds gone may have gone because of the first. */
static int judge_replies(const struct call *calls, size_t count, const char *path, int64_t token)
{
    bool reached = false;
    for (const struct call *call = calls; call < calls + count; call++) {
        enum status status = call->reply.status;
        if (status != STATUS_OK && status != STATUS_NO_NODE)
            return fault_from_reply(thread_fault(), &call->reply,
                                    call->message.operation == OP_SET ? "write" : "delete",
                                    call->message.path);
        reached |= status == STATUS_OK || call->repeated;
    }
    return reached ? ZKL_OK : not_found(path, token);
}

static int evict(zkl_client *client, const char *path, int64_t token, struct message message)
{
    zkl_listing *listing;
    int result = zkl_list(client, path, 0, &listing);
    if (result != ZKL_OK)
        return result;

    size_t count = 0;
    struct call *calls = calloc(listing->count + 1, sizeof *calls);
    if (!calls) {
        zkl_listing_free(listing);
        return error_no_memory();
    }
    result = address_targets(listing, message, token, calls, &count);
    if (result == ZKL_OK && count > 0)
        result = call_all(client, calls, count);
    if (result == ZKL_OK)
        result = judge_replies(calls, count, path, token);
    call_clear(calls, count);
    free(calls);
    zkl_listing_free(listing);
    return result;
}

int zkl_revoke(zkl_client *client, const char *path, int64_t token)
{
    if (token <= 0 && token != ZKL_EVERY_HOLDER)
        return error_invalid("asking a holder to let go needs its token, or ZKL_EVERY_HOLDER");
    struct message request = {
        .operation = OP_SET, .data = text_of(PAYLOAD_REVOKE), .version = ANY_VERSION};
    return evict(client, path, token, request);
}

int zkl_force_remove(zkl_client *client, const char *path, int64_t token)
{
    if (token <= 0)
        return error_invalid("removing a node by force needs its token");
    return evict(client, path, token,
                 (struct message){.operation = OP_DELETE, .version = ANY_VERSION});
}
