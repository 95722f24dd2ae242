#include "zk/request_id.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

/* The client's counter cannot be read. Ours may be off by this much: by the seconds between the
 * loading of the two libraries, and by requests that others in the process make. */
#define DOUBT (INT64_C(1) << 21)

/* On reaching -1 the client starts again from time(0). */
#define RESTART ((int64_t)UINT32_MAX)

static _Atomic int64_t next_id;
static pthread_rwlock_t numbering = PTHREAD_RWLOCK_INITIALIZER;

__attribute__((constructor)) static void start_counting(void)
{
    next_id = (uint32_t)time(NULL);
}

/* A call with an invalid path uses up an id and sends nothing. */
static void step_over(zhandle_t *handle)
{
    pthread_rwlock_wrlock(&numbering);
    if (next_id >= RESTART - DOUBT) {
        for (int64_t id = next_id; id < RESTART + DOUBT; id++)
            zoo_aexists(handle, "", 0, NULL, NULL);
        next_id = (uint32_t)time(NULL) + DOUBT;
    }
    pthread_rwlock_unlock(&numbering);
}

void request_id_take(zhandle_t *handle)
{
    if (next_id >= RESTART - DOUBT)
        step_over(handle);
    pthread_rwlock_rdlock(&numbering);
    next_id++;
}

void request_id_done(void)
{
    pthread_rwlock_unlock(&numbering);
}
