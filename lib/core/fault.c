#include "core/fault.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void blot_out_unprintable(char *string)
{
    struct bytes rest = text_of(string);
    while (rest.size > 0) {
        size_t before = rest.size;
        if (!text_is_printable(text_take_character(&rest)))
            memset(string, '?', before - rest.size);
        string += before - rest.size;
    }
}

int fault_set(struct fault *fault, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->detail, sizeof fault->detail, format, arguments);
    va_end(arguments);
    blot_out_unprintable(fault->detail);
    fault->code = code;
    return code;
}

int fault_from_reply(struct fault *fault, const struct reply *reply, const char *verb,
                     const char *path)
{
    int code = ZKL_ESERVER;
    const char *cause = "the server refused";
    if (reply->status == STATUS_NO_PERMISSION) {
        code = ZKL_EAUTH;
        cause = "permission denied; check the credentials and the ACL";
    } else if (reply->status == STATUS_OVER_QUOTA) {
        code = ZKL_ELIMIT;
        cause = "a ZooKeeper quota is used up";
    }
    return fault_set(fault, code, "cannot %s " PATH_FORMAT ": %s (ZooKeeper code %d)", verb, path,
                     cause, reply->code);
}

int fault_no_memory(struct fault *fault)
{
    return fault_set(fault, ZKL_ENOMEM, "out of memory, threads or descriptors");
}

int fault_closed(struct fault *fault)
{
    return fault_set(fault, ZKL_ECLOSED, "the client was closed");
}
