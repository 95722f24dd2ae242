/* Preloaded into a process, moves its wall clock by ZKLOCK_TEST_SKEW_MS. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *out)
{
    const int64_t second = 1000000000;
    const char *skew = getenv("ZKLOCK_TEST_SKEW_MS");
    int result = (int)syscall(SYS_clock_gettime, clock, out);

    if (result == 0 && clock == CLOCK_REALTIME && skew) {
        int64_t time = out->tv_sec * second + out->tv_nsec + strtoll(skew, NULL, 10) * 1000000;
        *out = (struct timespec){time / second, time % second};
    }
    return result;
}
