/* A connect string is refused with one line of text, or means the same when written out again. */
#include "core/ensemble.h"
#include "fuzz.h"

static void check_round_trip(const struct ensemble *parsed)
{
    static struct ensemble again;
    char written[MAX_SERVERS * (sizeof parsed->servers->host + 16) + PATH_SIZE];
    char *end = written;
    struct fault fault;

    for (size_t i = 0; i < parsed->count; i++)
        end += sprintf(end, " [%s] : %u,", parsed->servers[i].host, parsed->servers[i].port);
    sprintf(end, "%s/\r\n", parsed->chroot);
    REQUIRE(ensemble_parse(written, &again, &fault) == ZKL_OK);
    REQUIRE(again.count == parsed->count && strcmp(again.chroot, parsed->chroot) == 0);
    for (size_t i = 0; i < parsed->count; i++) {
        REQUIRE(strcmp(again.servers[i].host, parsed->servers[i].host) == 0);
        REQUIRE(again.servers[i].port == parsed->servers[i].port);
    }
}

static void check_servers(const struct ensemble *parsed, const char *typed)
{
    REQUIRE(parsed->count >= 1 && parsed->count <= MAX_SERVERS);
    for (const struct server *server = parsed->servers; server < parsed->servers + parsed->count;
         server++) {
        char port[8];

        sprintf(port, "%u", server->port);
        REQUIRE(server->host[0] != '\0' && !strpbrk(server->host, " ,/[]"));
        REQUIRE(is_one_line(server->host));
        typed = strstr(typed, server->host);
        REQUIRE(typed);
        REQUIRE(server->port == 2181 || (server->port > 0 && strstr(typed, port)));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct ensemble parsed;
    char *typed = as_string(data, size);
    struct fault fault;
    int result = ensemble_parse(typed, &parsed, &fault);

    if (result == ZKL_OK) {
        check_servers(&parsed, typed);
        REQUIRE(parsed.chroot[0] == '\0' || server_accepts(parsed.chroot));
        check_round_trip(&parsed);
    } else {
        REQUIRE(result == fault.code && (result == ZKL_EINVAL || result == ZKL_ELIMIT));
        REQUIRE(fault.detail[0] != '\0' && is_one_line(fault.detail));
    }
    free(typed);
    return 0;
}
