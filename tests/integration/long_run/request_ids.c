/* libzookeeper numbers all of a process's requests from time(0) at its start. After some billions
 * the number wraps, and later meets -8, -4 and -2, which mean something else. */
#include "support.h"

#include <time.h>

#define FAKE_CLOCK "ZKLOCK_TEST_FIRST_REQUEST_ID"

/* How far before its boundary each test starts. */
enum { HEAD_START = 150 };

/* Lies to the libraries' constructors, and tells the truth once a test has begun. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's is reserved. */
time_t time(time_t *out)
{
    const char *fake = root_path() ? NULL : getenv(FAKE_CLOCK);
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    if (fake)
        now.tv_sec = strtol(fake, NULL, 10);
    if (out)
        *out = now.tv_sec;
    return now.tv_sec;
}

struct ids {
    int32_t boundary;
    size_t before;
    size_t after;
};

static void sort_id(const struct frame *frame, void *arg)
{
    struct ids *ids = arg;
    uint32_t distance = (uint32_t)ids->boundary - (uint32_t)frame->id;

    if (frame->direction != REQUEST || !is_ordered(frame))
        return;
    ck_assert_msg(frame->id != -1 && frame->id != -2 && frame->id != -4 && frame->id != -8,
                  "a request has the reserved id %d", frame->id);
    ++*(distance <= HEAD_START ? &ids->before : &ids->after);
}

/* The inspector shares the counter, so it must not be used until the boundary is behind. */
static void cross(int32_t boundary)
{
    struct proxy *proxy = new_proxy();
    struct crowd *crowd = new_crowd((struct crowd_plan){.kind = kind_of(MUTEX)});
    zkl_client *clients[] = {client_behind(proxy, LONG_SESSION_MS),
                             client_behind(proxy, LONG_SESSION_MS)};
    struct ids ids = {.boundary = boundary};

    crowd_add(crowd, clients[0], 3);
    crowd_add(crowd, clients[1], 3);
    crowd_advance(crowd, 20);
    ck_assert_uint_eq(crowd_stop(crowd), 0);
    proxy_visit(proxy, sort_id, &ids);
    ck_assert(ids.before > 0 || boundary < 0); /* it may step over the reserved ones early */
    ck_assert_uint_gt(ids.after, HEAD_START);
}

TEST(the_id_turns_negative, .setting = FAKE_CLOCK "=2147483497")
{
    cross(INT32_MAX);
}

TEST(the_id_passes_the_reserved_values, .setting = FAKE_CLOCK "=-151")
{
    cross(-1);
}
