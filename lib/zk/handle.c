#include "zk/handle.h"

#include "zk/descriptors.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

/* Defect: the client logs to stderr unless it has a callback, and the callback has no context. */
static void discard_log(const char *message)
{
    (void)message;
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* Defect: the client aborts the process if it cannot start its two threads. */
static bool can_start_threads(void)
{
    pthread_t threads[2];
    size_t started = 0;
    while (started < 2 && pthread_create(&threads[started], NULL, do_nothing, NULL) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started == 2;
}

zhandle_t *handle_open(const struct link_plan *plan, struct transport *transport,
                       watcher_fn watcher, void *context, struct fault *fault)
{
    if (!can_start_threads()) {
        fault_no_memory(fault);
        return NULL;
    }
    if (transport_open(transport, plan, fault) != ZKL_OK)
        return NULL;

    clientid_t resume = {.client_id = (int64_t)plan->session.id};
    memcpy(resume.passwd, plan->session.password, sizeof resume.passwd);

    /* Defects: the client wants a port and no brackets, and a relative path escapes its chroot. It
     * gets one numeric address, and we apply the chroot ourselves. */
    struct free_descriptors candidates;
    descriptors_before_open(&candidates);
    zhandle_t *handle =
        transport_init_handle(transport, watcher, (int)(plan->timeout / MILLISECOND),
                              resume.client_id ? &resume : NULL, context, discard_log);
    if (!handle) {
        fault_set(fault, ZKL_EUNAVAILABLE, "cannot connect to %s: %s", plan->address.text,
                  strerrordesc_np(errno));
        return NULL;
    }
    descriptors_after_open(&candidates);

    /* Defect: by default it resolves the address again on every turn of its I/O loop. */
    zoo_set_servers_resolution_delay(handle, -1);
    return handle;
}

/* Defect: between two attempts zoo_add_auth() stores nothing. The next link tries again. */
bool handle_authenticate(zhandle_t *handle, const struct link_plan *plan)
{
    const char *digest = plan->security->credentials[CREDENTIAL_DIGEST];
    return !digest ||
           zoo_add_auth(handle, "digest", digest, (int)strlen(digest), NULL, NULL) == ZOK;
}
