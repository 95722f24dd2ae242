#include "text.h"

#include "report.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* Gives the length of the first character. A byte that starts none is WEOF, of length 1. */
static size_t decode(const char *text, size_t size, wint_t *out)
{
    static locale_t utf8;
    mbstate_t state = {0};
    wchar_t character = 0;

    /* Paths and labels are UTF-8 whatever the caller's locale is. A run that prints nothing does
     * not pay for loading one. */
    if (!utf8) {
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
        uselocale(utf8);
    }
    size_t length = mbrtowc(&character, text, size, &state);
    if (length > size || character > 0x10ffff) {
        *out = WEOF;
        return 1;
    }
    *out = (wint_t)character;
    return length == 0 ? 1 : length;
}

static bool reorders_text(wint_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_for_terminal(const char *text, size_t size)
{
    char *result;
    size_t result_size;
    FILE *out = allocated(open_memstream(&result, &result_size));

    for (size_t at = 0; at < size;) {
        wint_t character;
        size_t end = at + decode(text + at, size - at, &character);
        bool harmless = iswprint(character) && !reorders_text(character);
        for (; at < end; at++)
            fprintf(out, harmless ? "%c" : "\\x%02x", (unsigned char)text[at]);
    }
    fclose(out);
    return allocated(result);
}

char *text_as_utf8(const char *text, size_t *size)
{
    char *result;
    const char *end = text + *size;
    FILE *out = allocated(open_memstream(&result, size));

    while (text < end) {
        wint_t character;
        size_t length = decode(text, (size_t)(end - text), &character);
        if (character == WEOF)
            fputs("\xef\xbf\xbd", out);
        else
            fwrite(text, 1, length, out);
        text += length;
    }
    fclose(out);
    return allocated(result);
}

int text_width(const char *text)
{
    const char *end = text + strlen(text);
    int width = 0;

    while (text < end) {
        wint_t character;
        text += decode(text, (size_t)(end - text), &character);
        width += wcwidth((wchar_t)character);
    }
    return width;
}
