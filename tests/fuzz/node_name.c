/* Any child's name is read as the rules for a queue say, and our own names survive a round trip. */
#include "core/name.h"
#include "fuzz.h"

#include <zklock.h>

enum { DIGITS = 10 };

static bool has_before_number(const char *text, const char *marker)
{
    size_t size = strlen(marker);
    size_t stem = strlen(text) - DIGITS;

    return stem >= size && strncmp(text + stem - size, marker, size) == 0;
}

static void check_contender(const char *text, const struct node_name *name)
{
    long number = strtol(text + strlen(text) - DIGITS, NULL, 10);
    bool marked_shared = has_before_number(text, "__READ__") ||
                         has_before_number(text, "__rlock__") ||
                         has_before_number(text, "-read-lock-");

    REQUIRE(name->sequence >= 0);
    if (name->sequence == SEQUENCE_SPENT) {
        REQUIRE(number >= INT32_MAX || has_before_number(text, "-"));
    } else {
        REQUIRE(name->sequence == number);
        REQUIRE((name->access == ACCESS_SHARED) == marked_shared);
    }
}

static void check_any_name(const char *text)
{
    size_t size = strlen(text);
    bool numbered = size >= DIGITS && strspn(text + size - DIGITS, "0123456789") == DIGITS;
    bool kazoo_lease = size == 32 && strspn(text, "0123456789abcdef") == size;
    struct node_name name;
    char written[NAME_SIZE];

    REQUIRE(name_parse(text, &name) == (numbered && !kazoo_lease));
    if (numbered && !kazoo_lease)
        check_contender(text, &name);
    /* A node that passes for ours may be deleted as a duplicate, so nothing else must. */
    if (name.ours && name.sequence != SEQUENCE_SPENT)
        REQUIRE(name_format(&name, written) == size && strcmp(written, text) == 0);
}

static void check_own_name(const uint64_t words[3])
{
    struct node_name name = {
        .dialect = words[0] % DIALECT_UNKNOWN,
        .access = (words[0] >> 8) % 3,
        .may_downgrade = words[0] >> 16 & 1,
        .permits = words[0] >> 16 & 1 ? 0 : (words[0] >> 24) % (ZKL_MAX_PERMITS + 1),
        .serial = words[1] & SERIAL_MASK,
        .session = words[2],
        .sequence = SEQUENCE_NONE,
    };
    bool numbered = name.dialect != DIALECT_KAZOO || name.access != ACCESS_PERMIT;
    int32_t counter = (int32_t)(words[1] >> 32);
    struct node_name read;
    char text[NAME_SIZE + 1];

    if (!dialect_supports(name.dialect, name.access))
        return;
    /* The server appends its counter, which overflows by no more than the creates in flight. */
    counter = counter < 0 ? INT32_MIN + (counter & 0xffffff) : counter;

    size_t size = name_format(&name, text);

    if (numbered)
        REQUIRE(snprintf(text + size, sizeof text - size, "%010d", counter) + size < NAME_SIZE);
    REQUIRE(name_parse(text, &read) == numbered);
    REQUIRE(read.ours && read.dialect == name.dialect && read.access == name.access);
    REQUIRE(read.serial == name.serial && read.session == name.session);
    REQUIRE(read.permits == name.permits && read.may_downgrade == name.may_downgrade);
    REQUIRE(!numbered || read.sequence == (counter < 0 ? SEQUENCE_SPENT : counter));
    check_any_name(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_string(data, size);
    uint64_t words[3] = {0};

    memcpy(words, data, size < sizeof words ? size : sizeof words);
    check_any_name(text);
    check_own_name(words);
    free(text);
    return 0;
}
