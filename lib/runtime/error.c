#include "runtime/error.h"

struct fault *thread_fault(void)
{
    static _Thread_local struct fault latest;
    return &latest;
}

int error_from(const struct fault *fault)
{
    if (fault->code != ZKL_OK)
        *thread_fault() = *fault;
    return fault->code;
}
