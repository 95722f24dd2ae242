/* The words for results. */
#include "runtime/error.h"

const char *zkl_strerror(int code)
{
    static const char *const descriptions[] = {
        [-ZKL_OK] = "success",
        [-ZKL_EBUSY] = "the lock is busy",
        [-ZKL_EUNAVAILABLE] = "ZooKeeper is out of reach",
        [-ZKL_ELOST] = "the hold was lost",
        [-ZKL_ECANCELED] = "the acquire was cancelled",
        [-ZKL_ECLOSED] = "the client is closed",
        [-ZKL_EINVAL] = "invalid argument",
        [-ZKL_EMISUSE] = "the call is not allowed here",
        [-ZKL_ENOMEM] = "out of memory, threads or descriptors",
        [-ZKL_ELIMIT] = "past a limit",
        [-ZKL_EAUTH] = "authentication failed or permission denied",
        [-ZKL_EDIALECT] = "a peer on the path uses another dialect",
        [-ZKL_EPERMITS] = "clients disagree on the number of permits",
        [-ZKL_EEXHAUSTED] = "the path has used up its sequence numbers",
        [-ZKL_ENOTFOUND] = "no such holder",
        [-ZKL_EDONE] = "already claimed",
        [-ZKL_ECLOCK] = "this host's clock is wrong",
        [-ZKL_ENOTSUP] = "not supported by the linked ZooKeeper client",
        [-ZKL_ESERVER] = "ZooKeeper refused the request",
    };
    int count = (int)(sizeof descriptions / sizeof *descriptions);
    return code <= 0 && code > -count ? descriptions[-code] : "unknown result";
}

const char *zkl_error_detail(void)
{
    return thread_fault()->detail;
}

const char *zkl_version(void)
{
    return PACKAGE_VERSION;
}
