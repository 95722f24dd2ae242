#include "core/name.h"

#include "core/text.h"

#include <string.h>

#define SEQUENCE_DIGITS 10
#define ID_DIGITS 32

/* The first half of an id: "zkl", the serial, the UUID version for custom layouts, the terms. A
 * peer's random UUID has version 4, so it is never taken for ours. */
#define TAG UINT64_C(0x7a6b6c0000008000)
#define TAG_MASK UINT64_C(0xffffff000000f000)
#define SERIAL_SHIFT 16
#define TERMS_MASK 0xfffU
#define TERMS_MAY_DOWNGRADE 0xfffU

#define UUID_LAYOUT "_c_xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
#define HEX_LAYOUT "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"

static const struct {
    const char *name;
    const char *layout;     /* each x is a hex digit of the id */
    const char *infixes[3]; /* between the id and the number, by access */
} dialects[] = {
    [DIALECT_CURATOR] = {"curator", UUID_LAYOUT, {"-lock-", "-read-lock-", "-lease-"}},
    [DIALECT_CURATOR_RW] = {"curator-rw", UUID_LAYOUT, {"-__WRIT__", "-__READ__", NULL}},
    [DIALECT_CURATOR_LATCH] = {"curator-latch", UUID_LAYOUT, {"-latch-", NULL, NULL}},
    [DIALECT_KAZOO] = {"kazoo", HEX_LAYOUT, {"__lock__", "__rlock__", ""}},
};

/* What stands right before the number. The first match counts. */
static const struct {
    const char *text;
    enum dialect dialect;
    enum access access;
} markers[] = {
    {"-read-lock-", DIALECT_CURATOR, ACCESS_SHARED},
    {"lock-", DIALECT_CURATOR, ACCESS_EXCLUSIVE},
    {"__WRIT__", DIALECT_CURATOR_RW, ACCESS_EXCLUSIVE},
    {"__READ__", DIALECT_CURATOR_RW, ACCESS_SHARED},
    {"lease-", DIALECT_CURATOR, ACCESS_PERMIT},
    {"latch-", DIALECT_CURATOR_LATCH, ACCESS_EXCLUSIVE},
    {"__lock__", DIALECT_KAZOO, ACCESS_EXCLUSIVE},
    {"__rlock__", DIALECT_KAZOO, ACCESS_SHARED},
};

static const char hex_digits[] = "0123456789abcdef";

const char *dialect_name(enum dialect dialect)
{
    return dialect == DIALECT_UNKNOWN ? "unknown" : dialects[dialect].name;
}

enum dialect dialect_named(const char *name)
{
    enum dialect dialect = DIALECT_CURATOR;
    while (dialect != DIALECT_UNKNOWN &&
           !text_equals(text_trim(text_of(name)), dialects[dialect].name))
        dialect++;
    return dialect;
}

bool dialect_supports(enum dialect dialect, enum access access)
{
    return dialect != DIALECT_UNKNOWN && dialects[dialect].infixes[access] != NULL;
}

/* Removes the number from the end of `text`. */
static int32_t take_sequence(struct bytes *text)
{
    if (text->size < SEQUENCE_DIGITS)
        return SEQUENCE_NONE;
    size_t stem = text->size - SEQUENCE_DIGITS;
    int64_t number = text_to_number((struct bytes){text->start + stem, SEQUENCE_DIGITS});
    if (number < 0)
        return SEQUENCE_NONE;
    text->size = stem;

    /* Every infix ends in one dash or in an underscore, so a further dash is a minus sign. An
     * overflowed counter stays near INT32_MIN, which keeps a name like "job--0000000007" plain. */
    if (number > INT32_MAX / 2 && (text_ends_with(*text, "--") || text_ends_with(*text, "_-"))) {
        text->size--;
        return SEQUENCE_SPENT;
    }
    return number < SEQUENCE_SPENT ? (int32_t)number : SEQUENCE_SPENT;
}

static int hex_value(char byte)
{
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    return byte >= 'a' && byte <= 'f' ? byte - 'a' + 10 : -1;
}

/* Reads the id, if `stem` is exactly what name_format() writes before the number. */
static void parse_id(struct bytes stem, struct node_name *name)
{
    const char *layout = dialects[name->dialect].layout;
    const char *infix = dialects[name->dialect].infixes[name->access];
    if (stem.size != strlen(layout) + strlen(infix) || !text_ends_with(stem, infix))
        return;

    uint64_t halves[2] = {0, 0};
    size_t digits = 0;
    for (size_t i = 0; layout[i] != '\0'; i++) {
        int value = hex_value(stem.start[i]);
        if (layout[i] == 'x' ? value < 0 : stem.start[i] != layout[i])
            return;
        if (layout[i] == 'x') {
            uint64_t *half = &halves[digits++ >= ID_DIGITS / 2];
            *half = *half << 4 | (uint64_t)value;
        }
    }
    if ((halves[0] & TAG_MASK) != TAG)
        return;

    uint16_t terms = halves[0] & TERMS_MASK;
    name->ours = true;
    name->may_downgrade = terms == TERMS_MAY_DOWNGRADE;
    name->permits = name->may_downgrade ? 0 : terms;
    name->serial = (halves[0] >> SERIAL_SHIFT) & SERIAL_MASK;
    name->session = halves[1];
}

static bool parse_kazoo_lease(struct bytes text, struct node_name *name)
{
    if (text.size != ID_DIGITS || strspn(text.start, hex_digits) != ID_DIGITS)
        return false;
    name->dialect = DIALECT_KAZOO;
    name->access = ACCESS_PERMIT;
    parse_id(text, name);
    return true;
}

bool name_parse(const char *text, struct node_name *name)
{
    struct bytes stem = text_of(text);
    *name = (struct node_name){.dialect = DIALECT_UNKNOWN, .sequence = SEQUENCE_NONE};
    if (parse_kazoo_lease(stem, name))
        return false;

    name->sequence = take_sequence(&stem);
    if (name->sequence == SEQUENCE_NONE)
        return false;
    for (size_t i = 0; i < sizeof markers / sizeof *markers; i++) {
        if (text_ends_with(stem, markers[i].text)) {
            name->dialect = markers[i].dialect;
            name->access = markers[i].access;
            parse_id(stem, name);
            break;
        }
    }
    return true;
}

size_t name_format(const struct node_name *name, char out[NAME_SIZE])
{
    uint64_t terms = name->may_downgrade ? TERMS_MAY_DOWNGRADE : name->permits;
    uint64_t halves[2] = {TAG | (uint64_t)name->serial << SERIAL_SHIFT | terms, name->session};
    char *end = out;
    size_t digits = 0;
    for (const char *layout = dialects[name->dialect].layout; *layout != '\0'; layout++) {
        *end = *layout;
        if (*layout == 'x') {
            uint64_t *half = &halves[digits++ >= ID_DIGITS / 2];
            *end = hex_digits[*half >> 60];
            *half <<= 4;
        }
        end++;
    }
    end = stpcpy(end, dialects[name->dialect].infixes[name->access]);

    if (name->sequence != SEQUENCE_NONE) {
        int32_t rest = name->sequence;
        for (size_t i = SEQUENCE_DIGITS; i-- > 0; rest /= 10)
            end[i] = hex_digits[rest % 10];
        end += SEQUENCE_DIGITS;
        *end = '\0';
    }
    return (size_t)(end - out);
}
