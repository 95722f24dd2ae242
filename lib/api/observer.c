/* Following an election without taking part. */
#include "api/lock.h"
#include "core/lookout.h"
#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

struct zkl_observer {
    zkl_client *client;
    zkl_leader_fn *on_leader;
    void *argument;
    struct parcel parcel;

    /* Under the client's mutex. */
    struct lookout lookout;
    bool has_news;
    char *id;
    int64_t token;

    char path[];
};

/* The callback may free the observer, so nothing of it is touched afterwards. */
static void deliver(struct parcel *parcel)
{
    zkl_observer *observer = CONTAINER_OF(parcel, zkl_observer, parcel);
    pthread_mutex_lock(&observer->client->mutex);
    bool has_news = observer->has_news;
    char *id = observer->id;
    int64_t token = observer->token;
    observer->has_news = false;
    observer->id = NULL;
    pthread_mutex_unlock(&observer->client->mutex);
    if (has_news)
        observer->on_leader(id, token, observer->argument);
    free(id);
}

static bool report(struct lookout *lookout, struct bytes data, int64_t token)
{
    zkl_observer *observer = CONTAINER_OF(lookout, zkl_observer, lookout);
    char *id = token != 0 ? strndup(data.size > 0 ? data.start : "", data.size) : NULL;
    if (token != 0 && !id)
        return false;
    free(observer->id);
    observer->has_news = true;
    observer->id = id;
    observer->token = token;
    courier_post(&observer->client->courier, &observer->parcel);
    return true;
}

int zkl_observer_new(zkl_client *client, const char *path, zkl_leader_fn *fn, void *arg,
                     zkl_observer **out)
{
    char clean[PATH_SIZE];
    zkl_lock *no_lock;
    if (out)
        *out = NULL;
    if (!out || !fn)
        return error_invalid("`out` or the callback is NULL");
    int result = lock_path(client, path, clean, &no_lock);
    if (result != ZKL_OK)
        return result;
    zkl_observer *observer = malloc(sizeof *observer + strlen(clean) + 1);
    if (!observer)
        return error_no_memory();
    *observer = (zkl_observer){.client = client_ref(client),
                               .on_leader = fn,
                               .argument = arg,
                               .parcel.deliver = deliver,
                               .lookout = {.path = observer->path, .report = report}};
    stpcpy(observer->path, clean);
    *out = observer;

    client_enter(client);
    lookout_start(&client->session, &observer->lookout);
    client_leave(client);
    return ZKL_OK;
}

void zkl_observer_free(zkl_observer *observer)
{
    if (!observer || client_is_inherited(observer->client))
        return;
    zkl_client *client = observer->client;
    client_enter(client);
    lookout_stop(&observer->lookout);
    client_leave(client);

    int cancellation = cancellation_defer();
    courier_recall(&client->courier, &observer->parcel);
    cancellation_restore(cancellation);
    free(observer->id);
    free(observer);
    client_unref(client);
}
