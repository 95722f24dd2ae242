#include "core/text.h"

#include <string.h>

struct bytes text_of(const char *string)
{
    return (struct bytes){string, strlen(string)};
}

static void skip(struct bytes *text, size_t count)
{
    text->start += count;
    text->size -= count;
}

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct bytes text_trim(struct bytes text)
{
    while (text.size > 0 && is_space(text.start[0]))
        skip(&text, 1);
    while (text.size > 0 && is_space(text.start[text.size - 1]))
        text.size--;
    return text;
}

bool text_equals(struct bytes text, const char *string)
{
    return text.size == strlen(string) &&
           (text.size == 0 || memcmp(text.start, string, text.size) == 0);
}

bool text_ends_with(struct bytes text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.start + text.size - size, suffix, size) == 0;
}

struct bytes text_take_until(struct bytes *text, char separator)
{
    struct bytes taken = *text;
    if (text->size == 0)
        return taken;
    const char *found = memchr(text->start, separator, text->size);
    if (found)
        taken.size = (size_t)(found - text->start);
    skip(text, found ? taken.size + 1 : taken.size);
    return taken;
}

uint32_t text_take_character(struct bytes *text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = (unsigned char)text->start[0];
    skip(text, 1);
    if (lead < 0x80)
        return lead;

    size_t more = 1 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
    if (lead < 0xc0 || lead >= 0xf8 || text->size < more)
        return NOT_UTF8;
    uint32_t character = lead & (0x3fU >> more);
    for (size_t i = 0; i < more; i++) {
        uint32_t byte = (unsigned char)text->start[i];
        if ((byte & 0xc0) != 0x80)
            return NOT_UTF8;
        character = character << 6 | (byte & 0x3f);
    }
    bool surrogate = character >= 0xd800 && character <= 0xdfff;
    if (character < smallest[more] || character > 0x10ffff || surrogate)
        return NOT_UTF8;
    skip(text, more);
    return character;
}

bool text_is_printable(uint32_t character)
{
    return character >= 0x20 && (character < 0x7f || character > 0x9f) && character != NOT_UTF8;
}

bool text_is_line(struct bytes text)
{
    while (text.size > 0) {
        if (!text_is_printable(text_take_character(&text)))
            return false;
    }
    return true;
}

int64_t text_to_number(struct bytes text)
{
    int64_t value = 0;
    for (size_t i = 0; i < text.size; i++) {
        int digit = text.start[i] - '0';
        if (digit < 0 || digit > 9 || value > (INT64_MAX - digit) / 10)
            return -1;
        value = value * 10 + digit;
    }
    return text.size > 0 ? value : -1;
}
