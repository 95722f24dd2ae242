#include "test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool tracing(void)
{
    return getenv("ZKLOCK_TEST_TRACE") != NULL;
}

int64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void sleep_ms(int64_t duration)
{
    struct timespec left = {duration / 1000, duration % 1000 * 1000000};

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

/* Many tests wait at once, so each looks less often the longer it has waited. */
bool keep_waiting(int64_t since_ms)
{
    int64_t waited = now_ms() - since_ms;

    sleep_ms(waited < 400 ? 1 + waited / 8 : 50);
    return waited < PATIENCE_MS;
}

void expect_result(int result, int expected, const char *call, const char *file, int line)
{
    ck_assert_msg(result == expected, "%s:%d: %s gave %d (%s), not %d (%s); detail: %s", file, line,
                  call, result, zkl_strerror(result), expected, zkl_strerror(expected),
                  zkl_error_detail());
}

void expect_text(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(text && strstr(text, part), "%s:%d: \"%s\" lacks \"%s\"", file, line,
                  text ? text : "(null)", part);
}

/* Knuth's linear congruential generator, whose high bits are the good ones. */
unsigned draw(uint64_t *state, unsigned bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*state >> 33) % bound;
}
