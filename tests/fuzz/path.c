/* A path is refused with one line of text, or becomes one that the server accepts, in the chroot.
 */
#include "core/path.h"
#include "fuzz.h"

static bool is_reserved(const char *path)
{
    return strcmp(path, "/zookeeper") == 0 || strncmp(path, "/zookeeper/", 11) == 0;
}

/* Cleaning drops slashes and outer space, and nothing else. */
static bool has_the_same_letters(const char *typed, const char *clean)
{
    for (;; typed++, clean++) {
        typed += strspn(typed, "/ \t\n\v\f\r");
        clean += strspn(clean, "/ ");
        if (*typed != *clean || *typed == '\0')
            return *typed == *clean;
    }
}

static void check_path(const char *root, const char *typed)
{
    size_t depth = strlen(root);
    char clean[PATH_SIZE];
    struct fault fault;
    int result = path_clean(root, typed, clean, &fault);

    if (result != ZKL_OK) {
        REQUIRE(result == fault.code && (result == ZKL_EINVAL || result == ZKL_ELIMIT));
        REQUIRE(fault.detail[0] != '\0' && is_one_line(fault.detail));
        REQUIRE(!server_accepts(typed) || depth + strlen(typed) > ZKL_MAX_PATH ||
                strstr(typed, "/zookeeper") || typed[strlen(typed) - 1] == ' ');
        return;
    }
    REQUIRE(strlen(clean) <= ZKL_MAX_PATH);
    REQUIRE(clean[0] == '\0' || server_accepts(clean));
    REQUIRE(!is_reserved(clean));
    REQUIRE(strncmp(clean, root, depth) == 0 && (clean[depth] == '/' || clean[depth] == '\0'));
    REQUIRE(has_the_same_letters(typed, clean + depth));

    /* A path that a listing shows must name the same lock when somebody types it. */
    char again[PATH_SIZE];

    if (clean[depth] != '\0')
        REQUIRE(path_clean(root, clean + depth, again, &fault) == ZKL_OK &&
                strcmp(again, clean) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *typed = as_string(data, size);
    char long_root[ZKL_MAX_PATH - 20] = "/";

    memset(long_root + 1, 'r', sizeof long_root - 2);
    check_path("", typed);
    check_path("/shop", typed);
    check_path(long_root, typed);
    free(typed);
    return 0;
}
