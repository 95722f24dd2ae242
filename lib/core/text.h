/* Runs of bytes, and what makes them text. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed, and not terminated. */
struct bytes {
    const char *start;
    size_t size;
};

#define NOT_UTF8 UINT32_MAX

struct bytes text_of(const char *string);
struct bytes text_trim(struct bytes text);
bool text_equals(struct bytes text, const char *string);
bool text_ends_with(struct bytes text, const char *suffix);

/* Removes and returns what precedes `separator`, or everything if there is none. */
struct bytes text_take_until(struct bytes *text, char separator);

/* Removes one character from text that is not empty; or one byte, and returns NOT_UTF8. */
uint32_t text_take_character(struct bytes *text);

bool text_is_printable(uint32_t character);

/* Whether `text` is UTF-8 without control characters. */
bool text_is_line(struct bytes text);

/* The value of decimal digits, or -1 for anything else, overflow included. */
int64_t text_to_number(struct bytes text);

#endif
