#include "fuzz.h"

#include <locale.h>
#include <wchar.h>

void broken(const char *invariant, const char *file, int line)
{
    fprintf(stderr, "%s:%d: broken: %s\n", file, line, invariant);
    abort();
}

char *as_string(const uint8_t *data, size_t size)
{
    char *string = strndup((const char *)data, size);

    REQUIRE(string);
    return string;
}

__attribute__((constructor)) static void use_utf8(void)
{
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
}

static bool is_all(const char *text, bool (*allowed)(wchar_t character))
{
    mbstate_t state = {0};

    for (size_t left = strlen(text); left > 0;) {
        wchar_t character;
        size_t size = mbrtowc(&character, text, left, &state);

        if (size > left || !allowed(character))
            return false;
        text += size;
        left -= size;
    }
    return true;
}

static bool is_printable(wchar_t character)
{
    return character > 0x1f && !(character >= 0x7f && character <= 0x9f) && character <= 0x10ffff;
}

bool is_one_line(const char *text)
{
    return is_all(text, is_printable);
}

static bool may_be_in_a_path(wchar_t character)
{
    return is_printable(character) && !(character >= 0xd800 && character <= 0xf8ff) &&
           character < 0xfff0;
}

static bool has_segment(const char *path, const char *slash_and_segment)
{
    size_t size = strlen(slash_and_segment);

    for (const char *at = path; (at = strstr(at, slash_and_segment)); at++)
        if (at[size] == '/' || at[size] == '\0')
            return true;
    return false;
}

bool server_accepts(const char *path)
{
    return path[0] == '/' && !has_segment(path, "/") && !has_segment(path, "/.") &&
           !has_segment(path, "/..") && is_all(path, may_be_in_a_path);
}
