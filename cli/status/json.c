/* The listing for programs: one array on one line. */
#include "status.h"

#include "entry.h"
#include "report.h"
#include "text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static json_t *bytes(const char *text, size_t size)
{
    char *valid = text_as_utf8(text, &size);
    json_t *string = json_stringn(valid, size);

    free(valid);
    return string;
}

static json_t *text_or_null(const char *text)
{
    return text ? bytes(text, strlen(text)) : json_null();
}

static json_t *number_or_null(int64_t number)
{
    return number != 0 ? json_integer(number) : json_null();
}

static void put(json_t *object, const char *name, json_t *value)
{
    if (json_object_set_new(object, name, value) != 0)
        allocated(NULL);
}

static json_t *make_object(const zkl_entry *entry, int64_t now)
{
    json_t *object = json_object();

    put(object, "path", text_or_null(entry->path));
    put(object, "node", text_or_null(entry->node));
    put(object, "role", json_string(entry_role(entry)));
    put(object, "mode", json_string(entry_mode(entry)));
    put(object, "token", json_integer(entry->token));
    put(object, "age_ms", json_integer(entry_age(entry, now)));
    put(object, "queued_ms", json_integer(entry->queued_ms));
    put(object, "since_ms", number_or_null(entry->since_ms));
    put(object, "host", text_or_null(entry->host));
    put(object, "pid", number_or_null(entry->pid));
    put(object, "label", text_or_null(entry->label));
    put(object, "permits", number_or_null(entry->permits));
    put(object, "revoked", json_boolean(entry->revoked));
    put(object, "data", bytes(entry->data, entry->data_size));
    return object;
}

void status_print_json(const zkl_listing *listing, int64_t now)
{
    putchar('[');
    for (size_t i = 0; i < zkl_listing_count(listing); i++) {
        json_t *object = make_object(zkl_listing_entry(listing, i), now);
        if (i > 0)
            putchar(',');
        json_dumpf(object, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
        json_decref(object);
    }
    puts("]");
}
