/* Any node data is read within its bounds and by whole lines, and no label can forge a line. */
#include "core/payload.h"
#include "fuzz.h"

#include <errno.h>

/* The value on the first line that begins with `prefix`, found the slow way. */
static const char *find_value(struct bytes data, const char *prefix)
{
    size_t size = strlen(prefix);

    for (size_t at = 0; at + size <= data.size; at++)
        if ((at == 0 || data.start[at - 1] == '\n') && memcmp(data.start + at, prefix, size) == 0)
            return data.start + at + size;
    return NULL;
}

static int64_t number_in(struct bytes value)
{
    char *digits = as_string((const uint8_t *)value.start, value.size);

    errno = 0;

    int64_t number = strtoll(digits, NULL, 10);
    bool valid = errno == 0 && value.size > 0 && strspn(digits, "0123456789") == value.size;

    free(digits);
    return valid ? number : -1;
}

static void check_key(struct bytes data, const char *key, const char *prefix)
{
    struct bytes value = payload_text(data, key);
    const char *end = data.start + data.size;

    REQUIRE(value.start == find_value(data, prefix));
    if (value.start) {
        const char *newline = memchr(value.start, '\n', (size_t)(end - value.start));

        REQUIRE(value.start + value.size == (newline ? newline : end));
    }
    REQUIRE(payload_number(data, key) == (value.start ? number_in(value) : -1));
}

static void check_label(const char *label, int64_t token)
{
    char identity[PAYLOAD_SIZE];
    char plain[PAYLOAD_SIZE];
    char marked[PAYLOAD_SIZE];
    char host[256] = "";

    REQUIRE(text_is_line(text_of(label)) == is_one_line(label));
    if (!is_one_line(label) || strlen(label) > ZKL_MAX_DATA)
        return;
    memset(host, 'h', sizeof host - 1);

    payload_identify(host, INT32_MAX, identity);

    struct bytes before = payload_label(identity, text_of(label), plain);
    struct bytes after = payload_append(before, KEY_HELD, token, marked);

    REQUIRE(payload_number(before, KEY_HELD) == -1 && payload_number(before, KEY_TOKEN) == -1);
    REQUIRE(payload_number(after, KEY_HELD) == token);
    REQUIRE(payload_number(after, "pid") == INT32_MAX);
    REQUIRE(text_equals(payload_text(after, "host"), host));
    REQUIRE(text_equals(payload_text(after, "label"), label));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes bytes = {(const char *)data, size};
    char *label = as_string(data, size);
    uint64_t token = 0;

    check_key(bytes, KEY_HELD, KEY_HELD "=");
    check_key(bytes, "label", "label=");
    memcpy(&token, data, size < sizeof token ? size : sizeof token);
    check_label(label, (int64_t)(token >> 1));
    free(label);
    return 0;
}
