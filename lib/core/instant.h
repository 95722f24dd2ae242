/* Time, as the core is told it: nanoseconds on a clock that never stops or steps back. */
#ifndef CORE_INSTANT_H
#define CORE_INSTANT_H

#include <stdint.h>

typedef int64_t instant;
typedef int64_t duration;

#define NEVER INT64_MAX
#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline instant earlier(instant a, instant b)
{
    return a < b ? a : b;
}

static inline instant later(instant a, instant b)
{
    return a > b ? a : b;
}

/* Both saturate, so that a huge timeout means NEVER and not the past. */
static inline instant after(instant start, duration length)
{
    return length >= NEVER - start ? NEVER : start + length;
}

static inline duration milliseconds(int64_t count)
{
    return count >= NEVER / MILLISECOND ? NEVER : later(count, 0) * MILLISECOND;
}

#endif
