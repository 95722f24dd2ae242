/* Walks the tree in rounds. Each round is one pipelined batch, and its replies plan the next, so
 * the number of round trips depends on the depth and not on the number of locks. */
#include "api/listing.h"

#include "api/once_record.h"
#include "runtime/call.h"
#include "runtime/client.h"
#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* To read a node, or to list a directory. For a directory, `part` is what its layout makes of the
 * nodes in it. */
struct purpose {
    enum operation operation;
    enum part part;
    size_t lock_size; /* how much of the path is the lock's */
};

struct visit {
    struct visit *prev, *next;
    struct purpose purpose;
    char path[];
};

struct survey {
    zkl_listing *listing;
    zkl_client *client;
    bool recursive;
    size_t root_size;
    struct visit *planned;
};

/* Plans a visit to `stem` + `joint` + `name`. */
static int plan(struct survey *survey, struct purpose what, const char *stem, const char *joint,
                const char *name)
{
    size_t size = strlen(stem) + strlen(joint) + strlen(name) + 1;
    struct visit *visit = malloc(sizeof *visit + size);
    if (!visit)
        return error_no_memory();
    visit->purpose = what;
    (void)snprintf(visit->path, size, "%s%s%s", stem, joint, name);
    DL_APPEND(survey->planned, visit);
    return ZKL_OK;
}

static struct purpose reading(enum part part, size_t lock_size)
{
    return (struct purpose){.operation = OP_GET, .part = part, .lock_size = lock_size};
}

static struct purpose listing_of(enum part part, size_t lock_size)
{
    return (struct purpose){.operation = OP_LIST, .part = part, .lock_size = lock_size};
}

static bool is_named(const char *child, const char *suffix)
{
    return strcmp(child, suffix + strlen("/")) == 0;
}

static bool has_child(const struct reply *reply, const char *suffix)
{
    for (size_t i = 0; i < reply->child_count; i++) {
        if (is_named(reply->children[i], suffix))
            return true;
    }
    return false;
}

/* A child that is no contender may be a part of its parent's lock, or a lock of its own. */
static int plan_directory(struct survey *survey, const char *parent, const char *child,
                          const struct reply *siblings)
{
    size_t parent_size = strlen(parent);
    size_t size = parent_size + strlen("/") + strlen(child);
    struct purpose what = listing_of(PART_QUEUE, size);

    if (is_named(child, CURATOR_LEASES))
        what = listing_of(PART_LEASE, parent_size);
    else if (is_named(child, CURATOR_GATE) && parent_size > strlen(survey->client->chroot) &&
             has_child(siblings, CURATOR_LEASES))
        what = listing_of(PART_GATE, parent_size);
    else if (is_named(child, ONCE_DIRECTORY))
        what = listing_of(PART_RECORD, parent_size);
    else if (text_ends_with(text_of(child), KAZOO_GATE))
        what = listing_of(PART_GATE, size - strlen(KAZOO_GATE));

    bool wanted = survey->recursive ? parent_size > 0 || !is_named(child, "/zookeeper")
                                    : what.lock_size == survey->root_size;
    return wanted ? plan(survey, what, parent, "/", child) : ZKL_OK;
}

/* A directory that only happens to be called "leases" or "once" is a lock like any other. */
static int plan_child(struct survey *survey, const struct visit *directory, const char *child,
                      const struct reply *siblings)
{
    struct node_name name;
    bool numbered = name_parse(child, &name);
    bool lease = name.access == ACCESS_PERMIT;
    bool fits_layout = (directory->purpose.part == PART_GATE && numbered) ||
                       (directory->purpose.part == PART_LEASE && numbered && lease) ||
                       (directory->purpose.part == PART_RECORD && once_record_is_named(child));
    if (!fits_layout && !numbered && !lease)
        return plan_directory(survey, directory->path, child, siblings);

    struct purpose what = fits_layout
                              ? reading(directory->purpose.part, directory->purpose.lock_size)
                              : reading(lease ? PART_LEASE : PART_QUEUE, strlen(directory->path));
    if (!survey->recursive && what.lock_size != survey->root_size)
        return ZKL_OK;
    return plan(survey, what, directory->path, "/", child);
}

static int take_children(struct survey *survey, const struct visit *visit,
                         const struct reply *reply)
{
    bool has_kazoo_leases = false;
    int result = ZKL_OK;
    for (size_t i = 0; i < reply->child_count && result == ZKL_OK; i++) {
        struct node_name name;
        has_kazoo_leases |= !name_parse(reply->children[i], &name) && name.access == ACCESS_PERMIT;
        result = plan_child(survey, visit, reply->children[i], reply);
    }
    if (result == ZKL_OK && has_kazoo_leases && visit->path[0] != '\0')
        result = plan(survey, reading(PART_LIMIT, strlen(visit->path)), visit->path, "", "");
    return result;
}

static int take_node(struct survey *survey, const struct visit *visit, const struct reply *reply)
{
    int result = listing_add(survey->listing, visit->path, strlen(survey->client->chroot),
                             visit->purpose.lock_size, visit->purpose.part, reply);

    /* A lock's own name may look like a contender's, as an order number or a hash does. */
    if (result == ZKL_OK && survey->recursive && visit->purpose.part != PART_LIMIT &&
        reply->stat.children > 0)
        result = plan(survey, listing_of(PART_QUEUE, strlen(visit->path)), visit->path, "", "");
    return result;
}

static int take_reply(struct survey *survey, const struct visit *visit, const struct call *call)
{
    if (call->reply.status == STATUS_NO_NODE)
        return ZKL_OK;
    if (call->reply.status != STATUS_OK)
        return fault_from_reply(thread_fault(), &call->reply, "read", call->message.path);
    if (visit->purpose.operation == OP_LIST)
        return take_children(survey, visit, &call->reply);
    return visit->purpose.operation == OP_GET ? take_node(survey, visit, &call->reply) : ZKL_OK;
}

static int run_round(struct survey *survey, const struct visit *round)
{
    const struct visit *visit;
    size_t count;
    DL_COUNT(round, visit, count);
    struct call *calls = calloc(count, sizeof *calls);
    if (!calls)
        return error_no_memory();

    struct call *call = calls;
    DL_FOREACH (round, visit) {
        const char *path = visit->path[0] == '\0' ? "/" : visit->path;
        call++->message = (struct message){.operation = visit->purpose.operation, .path = path};
    }
    int result = call_all(survey->client, calls, count);
    for (visit = round, call = calls; visit && result == ZKL_OK; visit = visit->next)
        result = take_reply(survey, visit, call++);
    call_clear(calls, count);
    free(calls);
    return result;
}

int listing_survey(zkl_listing *listing, zkl_client *client, const char *path, bool recursive)
{
    size_t size = strlen(path);
    struct survey survey = {listing, client, recursive, size, NULL};

    /* A follower may lag, and the sync makes it catch up before it answers the reads. */
    int result = plan(&survey, (struct purpose){.operation = OP_SYNC}, path, "", "");
    if (result == ZKL_OK)
        result = plan(&survey, listing_of(PART_QUEUE, size), path, "", "");
    if (result == ZKL_OK && size > strlen(client->chroot))
        result = plan(&survey, listing_of(PART_GATE, size), path, KAZOO_GATE, "");

    while (survey.planned) {
        struct visit *round = survey.planned;
        struct visit *visit;
        struct visit *next;
        survey.planned = NULL;
        if (result == ZKL_OK)
            result = run_round(&survey, round);
        DL_FOREACH_SAFE (round, visit, next)
            free(visit);
    }
    return result;
}
