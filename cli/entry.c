#include "entry.h"

#include "duration.h"
#include "report.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *entry_role(const zkl_entry *entry)
{
    if (entry->role == ZKL_ROLE_RECORD)
        return "record";
    return entry->role == ZKL_ROLE_HOLDER ? "holder" : "waiter";
}

const char *entry_mode(const zkl_entry *entry)
{
    if (entry->permits > 0)
        return "permit";
    return entry->mode == ZKL_SHARED ? "shared" : "exclusive";
}

int64_t entry_age(const zkl_entry *entry, int64_t now)
{
    bool holds = entry->role == ZKL_ROLE_HOLDER && entry->since_ms != 0;

    return later(0, now - (holds ? entry->since_ms : entry->queued_ms));
}

const char *entry_label(const zkl_entry *entry, size_t *size)
{
    if (!entry->label && !entry->host && !entry->revoked) {
        *size = entry->data_size;
        return entry->data;
    }
    *size = entry->label ? strlen(entry->label) : 0;
    return entry->label ? entry->label : "";
}

char *entry_owner(const zkl_entry *entry)
{
    size_t label_size;
    const char *label = entry_label(entry, &label_size);
    char *text;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));

    fputs(entry->host ? entry->host : "an unnamed client", out);
    if (entry->pid != 0)
        fprintf(out, " pid %" PRId64, entry->pid);
    if (label_size > 0)
        fprintf(out, " (%.200s)", label);
    fprintf(out, ", token %" PRId64, entry->token);
    fclose(out);
    return allocated(text);
}

bool entry_is_ours(const zkl_entry *entry)
{
    char host[HOST_NAME_MAX + 1] = "";

    return entry->pid == getpid() && entry->host && gethostname(host, sizeof host) == 0 &&
           strcmp(entry->host, host) == 0;
}

const zkl_entry *contender_with_token(const zkl_listing *listing, int64_t token)
{
    for (size_t i = 0; i < zkl_listing_count(listing); i++) {
        const zkl_entry *entry = zkl_listing_entry(listing, i);
        if (entry->role != ZKL_ROLE_RECORD && entry->token == token)
            return entry;
    }
    return NULL;
}
