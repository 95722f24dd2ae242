/* Keeps other people's text from being anything but text. Callers free() the results. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stddef.h>

/* What may surround a value that was typed, or read from a file. */
#define BLANKS " \t\r\n"

/* One line with nothing in it that a terminal would obey: such bytes become \xNN. */
char *text_for_terminal(const char *text, size_t size);

/* Valid UTF-8: each byte that is not becomes U+FFFD. NULs are kept, and counted in *size. */
char *text_as_utf8(const char *text, size_t *size);

/* The columns that the result of text_for_terminal() takes. */
int text_width(const char *text);

#endif
