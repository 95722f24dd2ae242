#include "status.h"

#include "connection.h"
#include "duration.h"
#include "report.h"

#include <string.h>
#include <unistd.h>

static int print(const struct options *options, const zkl_listing *listing)
{
    int64_t now = wall_time();

    if (options->format == FORMAT_JSON)
        status_print_json(listing, now);
    else if (options->format == FORMAT_PROMETHEUS)
        status_print_prometheus(listing, options, now);
    else
        status_print_table(listing, options, now);
    if (options->watch && options->format != FORMAT_JSON)
        putchar('\n');
    return flush_output();
}

static bool same_entries(const zkl_listing *one, const zkl_listing *other)
{
    if (zkl_listing_count(one) != zkl_listing_count(other))
        return false;
    for (size_t i = 0; i < zkl_listing_count(one); i++) {
        const zkl_entry *old = zkl_listing_entry(one, i);
        const zkl_entry *new = zkl_listing_entry(other, i);
        if (old->token != new->token || old->role != new->role || old->mode != new->mode ||
            strcmp(old->data, new->data) != 0)
            return false;
    }
    return true;
}

/* Prints the listing again whenever it differs from *shown, and sits out an outage. */
static int watch(const struct options *options, zkl_client *client, zkl_listing **shown)
{
    bool reachable = true;
    int status = 0;

    while (status == 0) {
        zkl_listing *listing;
        sleep(1);
        int result =
            zkl_list(client, options->path, options->recursive ? ZKL_LIST_RECURSIVE : 0, &listing);
        if (result == ZKL_OK) {
            if (!reachable || !same_entries(*shown, listing))
                status = print(options, listing);
            zkl_listing_free(*shown);
            *shown = listing;
        } else if (result != ZKL_EUNAVAILABLE) {
            status = fail_library(result);
        } else if (reachable) {
            say(stderr, "%s; still trying", zkl_error_detail());
        }
        reachable = result == ZKL_OK;
    }
    return status;
}

int status_show(const struct options *options, zkl_client *client)
{
    zkl_listing *listing;
    int status = connection_list(options, client, &listing);

    if (status == 0)
        status = print(options, listing);
    if (status == 0 && options->watch)
        status = watch(options, client, &listing);
    zkl_listing_free(listing);
    return status;
}
