/* The calling thread's latest failure, which zkl_error_detail() shows. */
#ifndef RUNTIME_ERROR_H
#define RUNTIME_ERROR_H

#include "core/fault.h"

/* So a public function fails with `return fault_set(thread_fault(), code, ...)`. */
struct fault *thread_fault(void);

/* Makes `fault` the thread's, unless it is a success, and returns its code. */
int error_from(const struct fault *fault);

static inline int error_invalid(const char *detail)
{
    fault_set(thread_fault(), ZKL_EINVAL, "%s", detail);
    return ZKL_EINVAL;
}

static inline int error_misuse(const char *detail)
{
    fault_set(thread_fault(), ZKL_EMISUSE, "%s", detail);
    return ZKL_EMISUSE;
}

static inline int error_no_memory(void)
{
    fault_no_memory(thread_fault());
    return ZKL_ENOMEM;
}

#endif
