#include "core/path.h"

#include <string.h>

/* The server checks UTF-16 units, so it also refuses whatever needs a surrogate pair. */
static bool server_accepts(uint32_t character)
{
    return text_is_printable(character) &&
           (character < 0xd800 || (character > 0xf8ff && character < 0xfff0));
}

static int check_segment(struct bytes segment, const char *typed, struct fault *fault)
{
    if (text_equals(segment, ".") || text_equals(segment, ".."))
        return fault_set(fault, ZKL_EINVAL, "the path '" PATH_FORMAT "' has a '.' or '..' in it",
                         typed);
    while (segment.size > 0) {
        uint32_t character = text_take_character(&segment);
        if (character == NOT_UTF8)
            return fault_set(fault, ZKL_EINVAL, "the path '" PATH_FORMAT "' is not UTF-8", typed);
        if (!server_accepts(character))
            return fault_set(fault, ZKL_EINVAL,
                             "the path '" PATH_FORMAT "' has the character U+%04X, which "
                             "ZooKeeper does not allow",
                             typed, character);
    }
    return ZKL_OK;
}

int path_clean(const char *root, const char *typed, char out[PATH_SIZE], struct fault *fault)
{
    struct bytes rest = text_trim(text_of(typed ? typed : ""));
    if (rest.size == 0)
        return fault_set(fault, ZKL_EINVAL, "the path is empty");
    if (rest.start[0] != '/')
        return fault_set(fault, ZKL_EINVAL, "the path '" PATH_FORMAT "' must begin with a slash",
                         typed);

    while (rest.size > 0 && rest.start[rest.size - 1] == '/')
        rest = text_trim((struct bytes){rest.start, rest.size - 1});

    size_t length = strlen(root);
    memcpy(out, root, length + 1);
    while (rest.size > 0) {
        struct bytes segment = text_take_until(&rest, '/');
        if (segment.size == 0)
            continue;
        if (length + 1 + segment.size > ZKL_MAX_PATH)
            return fault_set(fault, ZKL_ELIMIT,
                             "the path '%.40s...' is longer than %d bytes, with the chroot", typed,
                             ZKL_MAX_PATH);
        if (length == 0 && text_equals(segment, "zookeeper"))
            return fault_set(fault, ZKL_EINVAL, "the path /zookeeper is reserved for the server");
        if (check_segment(segment, typed, fault) != ZKL_OK)
            return fault->code;
        out[length++] = '/';
        memcpy(out + length, segment.start, segment.size);
        length += segment.size;
        out[length] = '\0';
    }
    return ZKL_OK;
}
