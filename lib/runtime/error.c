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

int error_invalid(const char *detail)
{
    return fault_set(thread_fault(), ZKL_EINVAL, "%s", detail);
}

int error_misuse(const char *detail)
{
    return fault_set(thread_fault(), ZKL_EMISUSE, "%s", detail);
}

int error_no_memory(void)
{
    return fault_no_memory(thread_fault());
}
