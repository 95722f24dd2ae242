#include "break.h"

#include "connection.h"
#include "duration.h"
#include "entry.h"
#include "report.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

/* Twice the longest grace of a default session. */
enum { DEFAULT_WAIT = 15000 };

struct breaking {
    const struct options *options;
    zkl_client *client;
    const zkl_entry **targets; /* from the first listing, before a request replaces their data */
    size_t count;
};

static void choose_targets(struct breaking *breaking, const zkl_listing *listing)
{
    const struct options *options = breaking->options;

    breaking->targets =
        allocated(calloc(zkl_listing_count(listing) + 1, sizeof *breaking->targets));
    for (size_t i = 0; i < zkl_listing_count(listing); i++) {
        const zkl_entry *entry = zkl_listing_entry(listing, i);
        bool eligible =
            entry->role == ZKL_ROLE_HOLDER || (entry->role == ZKL_ROLE_WAITER && options->force);
        if (eligible && (options->token == UNSET || options->token == entry->token))
            breaking->targets[breaking->count++] = entry;
    }
}

static int report_no_target(const struct options *options)
{
    if (options->token != UNSET)
        return fail(EXIT_FAILURE,
                    "no holder of %s has token %" PRId64 "; zklock status shows who holds it now",
                    options->path, options->token);
    say(stdout, "nobody holds %s", options->path);
    return 0;
}

static int remove_by_force(const struct breaking *breaking)
{
    const struct options *options = breaking->options;
    int result = zkl_force_remove(breaking->client, options->path, options->token);

    if (result == ZKL_ENOTFOUND)
        return report_no_target(options);
    if (result != ZKL_OK)
        return fail_library(result);
    char *who = entry_owner(breaking->targets[0]);
    say(stdout, "deleted the node of %s from %s; its job may still be running", who, options->path);
    free(who);
    return 0;
}

/* Each by its token, so that whoever is granted the lock meanwhile is left alone. */
static int ask_targets(const struct breaking *breaking)
{
    for (size_t i = 0; i < breaking->count; i++) {
        int result =
            zkl_revoke(breaking->client, breaking->options->path, breaking->targets[i]->token);
        if (result != ZKL_OK && result != ZKL_ENOTFOUND)
            return fail_library(result);
    }
    return 0;
}

/* Reports the targets that have let go, and keeps the others. */
static int drop_departed(struct breaking *breaking)
{
    zkl_listing *listing;
    size_t kept = 0;
    int status = connection_list(breaking->options, breaking->client, &listing);

    if (status != 0)
        return status;
    for (size_t i = 0; i < breaking->count; i++) {
        const zkl_entry *target = breaking->targets[i];
        if (contender_with_token(listing, target->token)) {
            breaking->targets[kept++] = target;
        } else {
            char *who = entry_owner(target);
            say(stdout, "%s, has let go of %s", who, target->path);
            free(who);
        }
    }
    breaking->count = kept;
    zkl_listing_free(listing);
    return 0;
}

static int ask_and_wait(struct breaking *breaking)
{
    int64_t wait = breaking->options->wait == UNSET ? DEFAULT_WAIT : breaking->options->wait;
    int status = ask_targets(breaking);
    int64_t began = boot_time();

    for (int64_t waited = -1; status == 0 && breaking->count > 0 && waited < wait;) {
        poll(NULL, 0, (int)earlier(10 + waited / 4, earlier(wait - waited, 500)));
        waited = boot_time() - began;
        status = drop_departed(breaking);
    }
    for (size_t i = 0; status == 0 && i < breaking->count; i++) {
        const zkl_entry *target = breaking->targets[i];
        char *who = entry_owner(target);
        say(stderr,
            "%s, still holds %s after %s; stop it there, or once its job is dead add "
            "--token %" PRId64 " --force",
            who, target->path, duration_format(wait).text, target->token);
        free(who);
    }
    return status == 0 && breaking->count > 0 ? EXIT_FAILURE : status;
}

int break_lock(const struct options *options, zkl_client *client)
{
    struct breaking breaking = {.options = options, .client = client};
    zkl_listing *listing;
    int status = connection_list(options, client, &listing);

    if (status != 0)
        return status;
    choose_targets(&breaking, listing);
    if (breaking.count == 0)
        status = report_no_target(options);
    else
        status = options->force ? remove_by_force(&breaking) : ask_and_wait(&breaking);
    free(breaking.targets);
    zkl_listing_free(listing);
    return status;
}
