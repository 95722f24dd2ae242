#include "runtime/resolver.h"

#include "runtime/system.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define ADDRESSES_PER_HOST 16
#define REFRESH_INTERVAL SECOND
#define MOMENT (50 * MILLISECOND)

struct answer {
    struct address addresses[ADDRESSES_PER_HOST];
    size_t count;
    int error;
};

struct host {
    struct resolver *resolver;
    struct server server;
    struct answer answer;
    bool numeric;
    bool asking;
};

struct resolver {
    pthread_mutex_t mutex;
    pthread_cond_t answered;
    size_t lookups;
    bool orphaned;
    instant next_refresh;
    unsigned turn;
    size_t count;
    struct host hosts[];
};

static void look_up(const struct server *server, int flags, struct answer *answer)
{
    char port[8];
    struct addrinfo hints = {.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    (void)snprintf(port, sizeof port, "%u", server->port);
    answer->count = 0;
    answer->error = getaddrinfo(server->host, port, &hints, &found);
    if (answer->error != 0)
        return;
    for (struct addrinfo *each = found; each && answer->count < ADDRESSES_PER_HOST;
         each = each->ai_next)
        answer->count +=
            address_from(&answer->addresses[answer->count], each->ai_addr, each->ai_addrlen);
    freeaddrinfo(found);
}

static void unlock_and_free_if_unused(struct resolver *resolver)
{
    bool unused = resolver->orphaned && resolver->lookups == 0;
    pthread_mutex_unlock(&resolver->mutex);
    if (unused)
        free(resolver);
}

static void *run_lookup(void *argument)
{
    struct host *host = argument;
    struct resolver *resolver = host->resolver;
    struct answer answer;
    look_up(&host->server, 0, &answer);

    pthread_mutex_lock(&resolver->mutex);
    if (answer.count > 0 || host->answer.count == 0)
        host->answer = answer;
    host->asking = false;
    resolver->lookups--;
    pthread_cond_broadcast(&resolver->answered);
    unlock_and_free_if_unused(resolver);
    return NULL;
}

void resolver_refresh(struct resolver *resolver)
{
    pthread_mutex_lock(&resolver->mutex);
    bool due = clock_now() >= resolver->next_refresh;
    for (size_t i = 0; due && i < resolver->count; i++) {
        struct host *host = &resolver->hosts[i];
        pthread_t thread;
        if (host->numeric || host->asking || !thread_start(&thread, "zklock-dns", run_lookup, host))
            continue;
        pthread_detach(thread);
        host->asking = true;
        resolver->lookups++;
        resolver->next_refresh = clock_now() + REFRESH_INTERVAL;
    }
    pthread_mutex_unlock(&resolver->mutex);
}

struct resolver *resolver_new(const struct ensemble *ensemble)
{
    struct resolver *resolver = malloc(sizeof *resolver + ensemble->count * sizeof(struct host));
    if (!resolver)
        return NULL;
    *resolver = (struct resolver){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                  .answered = PTHREAD_COND_INITIALIZER,
                                  .count = ensemble->count};

    /* Clients spread over the servers by starting anywhere. */
    uint16_t start = 0;
    if (getrandom(&start, sizeof start, GRND_NONBLOCK) > 0)
        resolver->turn = start;
    for (size_t i = 0; i < ensemble->count; i++) {
        struct host *host = &resolver->hosts[i];
        *host = (struct host){.resolver = resolver, .server = ensemble->servers[i]};
        look_up(&host->server, AI_NUMERICHOST, &host->answer);
        host->numeric = host->answer.count > 0;
        host->answer.error = 0;
    }
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    if (!resolver)
        return;
    instant deadline = clock_now() + MOMENT;
    pthread_mutex_lock(&resolver->mutex);
    while (resolver->lookups > 0 && clock_now() < deadline)
        condition_wait_until(&resolver->answered, &resolver->mutex, deadline);
    resolver->orphaned = true;
    unlock_and_free_if_unused(resolver);
}

bool resolver_is_complete(struct resolver *resolver)
{
    bool complete = true;
    pthread_mutex_lock(&resolver->mutex);
    for (size_t i = 0; i < resolver->count; i++)
        complete &= resolver->hosts[i].answer.count > 0 || resolver->hosts[i].answer.error != 0;
    pthread_mutex_unlock(&resolver->mutex);
    return complete;
}

static size_t count_addresses(const struct resolver *resolver)
{
    size_t count = 0;
    for (size_t i = 0; i < resolver->count; i++)
        count += resolver->hosts[i].answer.count;
    return count;
}

size_t resolver_next(struct resolver *resolver, struct link_plan *plan, struct fault *fault)
{
    instant deadline = clock_now() + MOMENT;
    pthread_mutex_lock(&resolver->mutex);
    while (count_addresses(resolver) == 0 && clock_now() < deadline)
        condition_wait_until(&resolver->answered, &resolver->mutex, deadline);

    const struct host *host = resolver->hosts;
    size_t count = count_addresses(resolver);
    if (count == 0) {
        fault_set(fault, ZKL_EUNAVAILABLE, "cannot resolve %.100s: %s", host->server.host,
                  host->answer.error ? gai_strerror(host->answer.error) : "no answer from DNS");
    } else {
        size_t index = resolver->turn++ % count;
        for (; index >= host->answer.count; host++)
            index -= host->answer.count;
        plan->address = host->answer.addresses[index];
        plan->host = host->server.host;
    }
    pthread_mutex_unlock(&resolver->mutex);
    return count;
}
