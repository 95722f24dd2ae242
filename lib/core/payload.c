#include "core/payload.h"

#include <inttypes.h>
#include <stdio.h>

struct bytes payload_identify(const char *host, long pid, char out[PAYLOAD_SIZE])
{
    (void)snprintf(out, PAYLOAD_SIZE, "host=%.255s\npid=%ld\n", host, pid);
    return text_of(out);
}

struct bytes payload_label(const char *identity, struct bytes label, char out[PAYLOAD_SIZE])
{
    (void)snprintf(out, PAYLOAD_SIZE, "%slabel=%.*s\n", identity, (int)label.size, label.start);
    return text_of(out);
}

struct bytes payload_append(struct bytes data, const char *key, int64_t value,
                            char out[PAYLOAD_SIZE])
{
    (void)snprintf(out, PAYLOAD_SIZE, "%.*s%s=%" PRId64 "\n", (int)data.size, data.start, key,
                   value);
    return text_of(out);
}

struct bytes payload_text(struct bytes data, const char *key)
{
    while (data.size > 0) {
        struct bytes line = text_take_until(&data, '\n');
        size_t whole = line.size;
        struct bytes name = text_take_until(&line, '=');
        if (name.size < whole && text_equals(name, key))
            return line;
    }
    return (struct bytes){NULL, 0};
}

int64_t payload_number(struct bytes data, const char *key)
{
    return text_to_number(payload_text(data, key));
}
