#include "core/ensemble.h"

#include <string.h>

#define DEFAULT_PORT 2181

static bool contains(struct bytes text, char byte)
{
    return text.size > 0 && memchr(text.start, byte, text.size) != NULL;
}

static bool is_host(struct bytes host)
{
    for (size_t i = 0; i < host.size; i++) {
        char byte = host.start[i];
        bool letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
        if (!letter && !contains(text_of("0123456789.-_:%"), byte))
            return false;
    }
    return true;
}

/* Returns what is wrong with the entry, or NULL. */
static const char *parse_server(struct bytes entry, struct server *server)
{
    struct bytes host;
    bool has_port;
    if (entry.start[0] == '[') {
        if (!contains(entry, ']'))
            return "the closing bracket is missing";
        text_take_until(&entry, '[');
        host = text_trim(text_take_until(&entry, ']'));
        has_port = contains(entry, ':');
        if (text_trim(text_take_until(&entry, ':')).size > 0)
            return "only a colon and a port may follow the bracket";
    } else {
        has_port = contains(entry, ':');
        host = text_trim(text_take_until(&entry, ':'));
        if (contains(entry, ':'))
            return "put commas between servers, and an IPv6 address in brackets, as in [::1]:2181";
    }

    if (host.size == 0)
        return "the host is missing";
    if (host.size >= sizeof server->host)
        return "the host name is too long";
    if (!is_host(host))
        return "that is no host name; put commas between servers";
    int64_t port = has_port ? text_to_number(text_trim(entry)) : DEFAULT_PORT;
    if (port < 1 || port > UINT16_MAX)
        return "the port must be a number from 1 to 65535";

    memcpy(server->host, host.start, host.size);
    server->host[host.size] = '\0';
    server->port = (uint16_t)port;
    return NULL;
}

static int parse_servers(struct bytes list, struct ensemble *ensemble, struct fault *fault)
{
    ensemble->count = 0;
    while (list.size > 0) {
        struct bytes entry = text_trim(text_take_until(&list, ','));
        if (entry.size == 0)
            continue;
        if (ensemble->count == MAX_SERVERS)
            return fault_set(fault, ZKL_ELIMIT, "the connect string has more than %d servers",
                             MAX_SERVERS);
        const char *mistake = parse_server(entry, &ensemble->servers[ensemble->count++]);
        if (mistake)
            return fault_set(fault, ZKL_EINVAL, "bad server '%.*s': %s",
                             entry.size < 100 ? (int)entry.size : 100, entry.start, mistake);
    }
    if (ensemble->count == 0)
        return fault_set(fault, ZKL_EINVAL,
                         "the connect string names no server; write host[:port],...[/chroot]");
    return ZKL_OK;
}

int ensemble_parse(const char *typed, struct ensemble *ensemble, struct fault *fault)
{
    const char *text = typed ? typed : "";
    struct bytes whole = text_of(text);
    if (strstr(text, "://"))
        return fault_set(fault, ZKL_EINVAL,
                         "the connect string is not a URL; write host[:port],...[/chroot]");
    if (parse_servers(text_take_until(&whole, '/'), ensemble, fault) != ZKL_OK)
        return fault->code;

    const char *chroot = strchr(text, '/');
    if (chroot && strchr(chroot, ','))
        return fault_set(fault, ZKL_EINVAL,
                         "the chroot '" PATH_FORMAT "' has a comma; it goes once, after the last "
                         "server",
                         chroot);
    return path_clean("", chroot ? chroot : "/", ensemble->chroot, fault);
}
