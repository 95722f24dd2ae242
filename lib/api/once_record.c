#include "api/once_record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define KEY_VERSION "zklock-once"
#define VERSION_WRITTEN 1

/* No name ends in digits, or a listing could take it for a contender. */
#define PERIOD_NAME "period"
#define KEY_SUFFIX ".key"

#define PLAIN_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

static const char *const state_names[] = {
    [RUN_STARTED] = "started", [RUN_SUCCEEDED] = "succeeded", [RUN_FAILED] = "failed"};

int once_record_path(const char *lock_path, const char *key, char out[PATH_SIZE],
                     struct fault *fault)
{
    const char *suffix = key ? KEY_SUFFIX : PERIOD_NAME;
    size_t room = PATH_SIZE - strlen(suffix);
    size_t size = (size_t)snprintf(out, room, "%s" ONCE_DIRECTORY "/", lock_path);
    for (; key && *key != '\0' && size < room; key++) {
        size += (size_t)snprintf(out + size, room - size,
                                 strchr(PLAIN_BYTES, *key) ? "%c" : "%%%02X", (unsigned char)*key);
    }
    if (size >= room)
        return fault_set(fault, ZKL_ELIMIT,
                         "the path and the key of a run take more than %d bytes; shorten them, or "
                         "use a hash of the key",
                         ZKL_MAX_PATH);
    memcpy(out + size, suffix, strlen(suffix) + 1);
    return ZKL_OK;
}

bool once_record_is_named(const char *name)
{
    return strcmp(name, PERIOD_NAME) == 0 || text_ends_with(text_of(name), KEY_SUFFIX);
}

bool once_record_parse(const struct reply *reply, struct once_record *record)
{
    struct bytes data = reply->data;
    struct bytes state = payload_text(data, "state");
    *record = (struct once_record){
        .attempt = payload_number(data, "attempt"),
        .token = payload_number(data, "token"),
        .claim = payload_number(data, "claim"),
        .fired_ms = payload_number(data, "fired"),
        .claimed_ms = payload_number(data, "claimed"),
        .succeeded_ms = payload_number(data, "succeeded"),
    };
    while (record->state < RUN_FAILED && !text_equals(state, state_names[record->state]))
        record->state++;

    /* A writer cannot know the time of its own write, so the next claim carries it over. */
    if (record->state == RUN_SUCCEEDED)
        record->succeeded_ms = reply->stat.modified_ms;

    return payload_number(data, KEY_VERSION) == VERSION_WRITTEN &&
           text_equals(state, state_names[record->state]) && record->attempt > 0 &&
           record->token > 0 && record->fired_ms >= 0 && record->claimed_ms >= 0 &&
           record->succeeded_ms >= 0;
}

struct bytes once_record_format(const struct once_record *record, const char *identity,
                                char out[PAYLOAD_SIZE])
{
    (void)snprintf(out, PAYLOAD_SIZE,
                   "%s" KEY_VERSION "=%d\nstate=%s\nattempt=%" PRId64 "\ntoken=%" PRId64 "\n"
                   "claim=%" PRId64 "\nfired=%" PRId64 "\nclaimed=%" PRId64 "\n"
                   "succeeded=%" PRId64 "\n",
                   identity, VERSION_WRITTEN, state_names[record->state], record->attempt,
                   record->token, record->claim, record->fired_ms, record->claimed_ms,
                   record->succeeded_ms);
    return text_of(out);
}
