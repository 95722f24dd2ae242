/* libzklock behind the line protocol that driver.py describes.
 * SPDX-License-Identifier: Apache-2.0 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>
#include <zklock.h>

struct contender {
    char *name;
    char *path;
    zkl_mode mode;
    zkl_lock *lock;
    zkl_hold *hold;
    zkl_observer *observer;
    UT_hash_handle hh;
};

static zkl_client *client;

static char *next_field(char **fields)
{
    char *field = strsep(fields, "\t\n");
    if (!field)
        errx(EXIT_FAILURE, "a request lacks a field");
    return field;
}

static long next_number(char **fields)
{
    return strtol(next_field(fields), NULL, 10);
}

static void reply(const struct contender *contender, int result)
{
    if (result == ZKL_OK)
        printf("%s\tok\n", contender->name);
    else if (result == ZKL_EBUSY)
        printf("%s\tbusy\n", contender->name);
    else
        printf("%s\terror\t%d\t%s\n", contender->name, result, zkl_error_detail());
}

static void on_acquired(zkl_hold *hold, int result, void *arg)
{
    const struct contender *contender = arg;

    if (result == ZKL_OK)
        printf("%s\tok\t%" PRId64 "\n", contender->name, zkl_token(hold));
    else
        reply(contender, result);
}

static void on_released(int result, void *arg)
{
    reply(arg, result);
}

static void on_event(zkl_hold *hold, zkl_event event, void *arg)
{
    const struct contender *contender = arg;

    (void)hold;
    if (event == ZKL_EVENT_REVOKE)
        printf("%s\tevent\trevoked\n", contender->name);
}

static void on_leader(const char *id, int64_t token, void *arg)
{
    const struct contender *contender = arg;

    (void)token;
    printf("%s\tevent\tleader %s\n", contender->name, id ? id : "nobody");
}

static int make_lock(struct contender *contender, const char *recipe, unsigned permits)
{
    if (strcmp(recipe, "mutex") == 0)
        return zkl_mutex_new(client, contender->path, &contender->lock);
    if (strcmp(recipe, "read") == 0 || strcmp(recipe, "write") == 0)
        return zkl_rwlock_new(client, contender->path, &contender->lock);
    if (strcmp(recipe, "semaphore") == 0)
        return zkl_semaphore_new(client, contender->path, permits, &contender->lock);
    if (strcmp(recipe, "election") == 0)
        return zkl_election_new(client, contender->path, contender->name, &contender->lock);
    errx(EXIT_FAILURE, "unknown recipe %s", recipe);
}

static int open_lock(struct contender *contender, char **fields)
{
    const char *recipe = next_field(fields);
    contender->path = strdup(next_field(fields));
    contender->mode = strcmp(recipe, "read") == 0 ? ZKL_SHARED : ZKL_EXCLUSIVE;
    unsigned permits = (unsigned)next_number(fields);
    unsigned weight = (unsigned)next_number(fields);
    const char *dialect = next_field(fields);

    int result = make_lock(contender, recipe, permits);
    if (result == ZKL_OK && strcmp(recipe, "election") != 0)
        result = zkl_lock_set_label(contender->lock, contender->name);
    if (result == ZKL_OK && weight > 1)
        result = zkl_lock_set_weight(contender->lock, weight);
    if (result == ZKL_OK && *dialect)
        result = zkl_lock_set_dialect(contender->lock, dialect);
    if (result == ZKL_OK)
        zkl_lock_on_event(contender->lock, on_event, contender);
    return result;
}

/* An acquire that failed leaves a handle too. */
static void drop_hold(struct contender *contender)
{
    if (contender->hold)
        zkl_release_async(contender->hold, NULL, NULL);
}

static void acquire(struct contender *contender, long timeout_ms)
{
    drop_hold(contender);
    int result = zkl_acquire_async(contender->lock, contender->mode,
                                   timeout_ms < 0 ? ZKL_FOREVER : timeout_ms, on_acquired,
                                   contender, &contender->hold);
    if (result != ZKL_OK)
        reply(contender, result);
}

static void release(struct contender *contender)
{
    int result = zkl_release_async(contender->hold, on_released, contender);
    contender->hold = NULL;
    if (result != ZKL_OK)
        reply(contender, result);
}

static void print_entry(const zkl_entry *entry)
{
    printf("\t%s,%s,%u,%d,%s", entry->role == ZKL_ROLE_HOLDER ? "holder" : "waiter",
           entry->mode == ZKL_SHARED ? "shared" : "exclusive", entry->permits, entry->revoked,
           entry->label ? entry->label : entry->data);
}

static void list(const struct contender *contender)
{
    zkl_listing *listing;
    int result = zkl_list(client, contender->path, 0, &listing);
    if (result != ZKL_OK) {
        reply(contender, result);
        return;
    }
    flockfile(stdout);
    printf("%s\tok", contender->name);
    for (size_t i = 0; i < zkl_listing_count(listing); i++)
        print_entry(zkl_listing_entry(listing, i));
    putchar('\n');
    funlockfile(stdout);
    zkl_listing_free(listing);
}

static void name_leader(const struct contender *contender)
{
    char *id;
    int result = zkl_leader(client, contender->path, NULL, &id);
    if (result == ZKL_OK)
        printf("%s\tok\t%s\n", contender->name, id);
    else
        reply(contender, result);
    free(id);
}

static int observe(struct contender *contender)
{
    return zkl_observer_new(client, contender->path, on_leader, contender, &contender->observer);
}

static void serve(struct contender *contender, char **fields)
{
    const char *verb = next_field(fields);

    if (strcmp(verb, "open") == 0)
        reply(contender, open_lock(contender, fields));
    else if (strcmp(verb, "acquire") == 0)
        acquire(contender, next_number(fields));
    else if (strcmp(verb, "release") == 0)
        release(contender);
    else if (strcmp(verb, "downgrade") == 0)
        reply(contender, zkl_downgrade(contender->hold));
    else if (strcmp(verb, "revoke") == 0)
        reply(contender, zkl_revoke(client, contender->path, ZKL_EVERY_HOLDER));
    else if (strcmp(verb, "observe") == 0)
        reply(contender, observe(contender));
    else if (strcmp(verb, "list") == 0)
        list(contender);
    else if (strcmp(verb, "leader") == 0)
        name_leader(contender);
    else
        errx(EXIT_FAILURE, "unknown verb %s", verb);
}

static struct contender *find_or_add(struct contender **contenders, const char *name)
{
    struct contender *contender;

    HASH_FIND_STR(*contenders, name, contender);
    if (contender)
        return contender;
    contender = calloc(1, sizeof *contender);
    if (!contender)
        err(EXIT_FAILURE, "calloc");
    contender->name = strdup(name);
    HASH_ADD_STR(*contenders, name, contender);
    return contender;
}

static void free_all(struct contender *contenders)
{
    struct contender *next = contenders;

    HASH_CLEAR(hh, contenders);
    while (next) {
        struct contender *contender = next;
        next = contender->hh.next;
        drop_hold(contender);
        if (contender->observer)
            zkl_observer_free(contender->observer);
        zkl_lock_free(contender->lock);
        free(contender->path);
        free(contender->name);
        free(contender);
    }
}

int main(void)
{
    struct contender *contenders = NULL;
    char line[4096];

    setlinebuf(stdout);
    if (zkl_client_open(getenv("ZKLOCK_SERVERS"), NULL, &client) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    while (fgets(line, sizeof line, stdin)) {
        char *fields = line;
        const char *name = next_field(&fields);
        serve(find_or_add(&contenders, name), &fields);
    }
    zkl_client_close(client);
    free_all(contenders);
    return EXIT_SUCCESS;
}
