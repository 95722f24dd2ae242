#include "server.h"

#include "fixture.h"
#include "process.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *own_directory;

size_t count_servers(void)
{
    size_t count = 1;

    for (const char *rest = servers(); *rest; rest++)
        count += *rest == ',';
    return count;
}

/* Takes none of the fixture's memory, so that a test may measure the heap. */
static const char *copy_address(size_t index, char out[NI_MAXHOST])
{
    const char *rest = servers();

    for (index %= count_servers(); index > 0; index--)
        rest += strcspn(rest, ",") + 1;
    snprintf(out, NI_MAXHOST, "%.*s", (int)strcspn(rest, ","), rest);
    return out;
}

const char *server_address(size_t index)
{
    return copy_address(index, scratch(NI_MAXHOST));
}

int dial(const char *address)
{
    const char *colon = strrchr(address, ':');
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    char host[NI_MAXHOST];

    ck_assert_msg(colon != NULL, "the tests need a port in \"%s\"", address);
    snprintf(host, sizeof host, "%.*s", (int)(colon - address), address);
    ck_assert_int_eq(getaddrinfo(host, colon + 1, &hints, &found), 0);

    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (descriptor >= 0 && connect(descriptor, found->ai_addr, found->ai_addrlen) != 0) {
        close(descriptor);
        descriptor = -1;
    }
    freeaddrinfo(found);
    return descriptor;
}

int bind_loopback(int family, unsigned *port)
{
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address = {.six = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT}};
    socklen_t size = sizeof address;
    int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (family == AF_INET) {
        address.four.sin_family = AF_INET;
        address.four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    }
    if (descriptor < 0)
        return -1;
    if (bind(descriptor, &address.any, size) != 0 ||
        getsockname(descriptor, &address.any, &size) != 0) {
        close(descriptor);
        return -1;
    }
    *port = ntohs(family == AF_INET ? address.four.sin_port : address.six.sin6_port);
    return descriptor;
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

static void reserve(int descriptor)
{
    int *kept = scratch(sizeof *kept);

    ck_assert_int_ge(descriptor, 0);
    *kept = descriptor;
    defer(close_descriptor, kept);
}

const char *dead_address(void)
{
    unsigned port = 0;

    reserve(bind_loopback(AF_INET, &port));
    return text("127.0.0.1:%u", port);
}

const char *dead_twin_of(unsigned port)
{
    struct sockaddr_in twin = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK + 1)}, {0}};
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    reserve(descriptor);
    ck_assert_int_eq(bind(descriptor, (struct sockaddr *)&twin, sizeof twin), 0);
    return "127.0.0.2";
}

/* Sends a four-letter word. The caller frees the answer. */
static char *ask(size_t server, const char *word)
{
    char address[NI_MAXHOST];
    int descriptor = dial(copy_address(server, address));
    char *answer = NULL;
    size_t size = 0;

    ck_assert_msg(descriptor >= 0, "cannot reach %s", address);
    ck_assert_int_eq(write(descriptor, word, 4), 4);

    FILE *stream = fdopen(descriptor, "r");

    ck_assert_int_gt(getdelim(&answer, &size, '\0', stream), 0);
    fclose(stream);
    ck_assert_msg(!strstr(answer, "whitelist"), "%s must allow the word %s", address, word);
    return answer;
}

/* `wchp` gives each watched path on a line, and below it an indented line for each session. */
static size_t count_watches_in(char *listing)
{
    size_t count = 0;
    bool ours = false;

    for (char *line; (line = strsep(&listing, "\n"));) {
        if (*line == '\t')
            count += ours;
        else
            ours = strncmp(line, root_path(), strlen(root_path())) == 0;
    }
    return count;
}

size_t count_watches(void)
{
    size_t count = 0;

    for (size_t i = 0; i < count_servers(); i++) {
        char *listing = ask(i, "wchp");

        count += count_watches_in(listing);
        free(listing);
    }
    return count;
}

long server_metric(const char *name)
{
    char *metrics = ask(0, "mntr");
    const char *line = strstr(metrics, name);

    ck_assert_msg(line != NULL, "the server has no %s", name);

    long value = strtol(line + strlen(name), NULL, 10);

    free(metrics);
    return value;
}

const char *use_own_server(void)
{
    const char *temporary = getenv("TMPDIR");
    char address[64] = "";
    int ends[2];

    own_directory = mkdtemp(text("%s/zookeeper.XXXXXX", temporary ? temporary : "/tmp"));
    ck_assert_ptr_nonnull(own_directory);
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);

    const char *script = SCRIPTS "/zookeeper";
    const char *command[] = {script, "start", own_directory, "--tick", "200", NULL};

    join_process(start_program(command, ends[1]));
    close(ends[1]);
    ck_assert_int_gt(read(ends[0], address, sizeof address - 1), 0);
    close(ends[0]);
    address[strcspn(address, "\n")] = '\0';
    setenv("ZKLOCK_TEST_SERVERS", address, true);
    return own_directory;
}

void control_server(const char *action)
{
    const char *script = SCRIPTS "/zookeeper";
    const char *command[] = {script, action, own_directory, NULL};

    join_process(start_program(command, STDOUT_FILENO));
}
