/* A libuv service that takes a lock for each request, and never blocks its one thread.
 * SPDX-License-Identifier: Apache-2.0
 *
 *     ZKLOCK_SERVERS=zk1,zk2,zk3 event-loop        prints its port
 *     echo -n order-42 > /dev/udp/127.0.0.1/PORT   in bash
 *
 * A datagram is a key. Jobs with the same key take turns, across all instances. The library's
 * callbacks run in zkl_client_dispatch(), on the loop's thread, so nothing here needs a mutex.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>
#include <zklock.h>

enum { STRIPES = 256, WAIT_MS = 60000, WORK_MS = 50 };

struct job {
    unsigned number;
    zkl_hold *hold;
    uv_timer_t work; /* stands for any asynchronous step, such as a call to a database */
};

static zkl_client *client;
static uv_poll_t callbacks_due;
static uv_udp_t requests;
static uv_signal_t stop_signal;
static unsigned jobs_received;
static unsigned jobs_running;

static void must(int uv_result)
{
    if (uv_result < 0)
        errx(EXIT_FAILURE, "%s", uv_strerror(uv_result));
}

static void stop_when_idle(void)
{
    if (jobs_running == 0 && uv_is_closing((uv_handle_t *)&requests))
        uv_close((uv_handle_t *)&callbacks_due, NULL);
}

static void free_job(uv_handle_t *work)
{
    free(work->data);
}

/* An acquire that has begun is released once, whether or not it was granted. */
static void end_job(struct job *job)
{
    if (job->hold)
        zkl_release_async(job->hold, NULL, NULL);
    uv_close((uv_handle_t *)&job->work, free_job);
    jobs_running--;
    stop_when_idle();
}

static void on_work_done(uv_timer_t *work)
{
    struct job *job = work->data;

    if (zkl_check(job->hold) == ZKL_OK)
        printf("token %" PRId64 " commits job %u\n", zkl_token(job->hold), job->number);
    else
        warnx("job %u lost its lock, and commits nothing", job->number);
    end_job(job);
}

static void on_acquired(zkl_hold *hold, int result, void *arg)
{
    struct job *job = arg;

    if (result != ZKL_OK) {
        warnx("job %u: %s", job->number, zkl_error_detail());
        end_job(job);
        return;
    }
    printf("token %" PRId64 " begins job %u\n", zkl_token(hold), job->number);
    must(uv_timer_start(&job->work, on_work_done, WORK_MS, 0));
}

static void begin_job(const char *key, size_t size)
{
    zkl_lock *lock;
    struct job *job = calloc(1, sizeof *job);
    if (!job)
        err(EXIT_FAILURE, "calloc");

    job->number = ++jobs_received;
    must(uv_timer_init(uv_default_loop(), &job->work));
    job->work.data = job;
    jobs_running++;

    int result = zkl_stripe_new(client, "/service/jobs", STRIPES, key, size, &lock);
    if (result == ZKL_OK)
        result = zkl_acquire_async(lock, ZKL_EXCLUSIVE, WAIT_MS, on_acquired, job, &job->hold);
    if (result != ZKL_OK)
        on_acquired(NULL, result, job);
    zkl_lock_free(lock);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    static char space[512];

    (void)handle, (void)suggested_size;
    *buffer = uv_buf_init(space, sizeof space);
}

static void on_request(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                       const struct sockaddr *sender, unsigned flags)
{
    (void)handle, (void)sender;
    if (size > 0 && !(flags & UV_UDP_PARTIAL))
        begin_job(buffer->base, (size_t)size);
}

static void on_callbacks_due(uv_poll_t *handle, int status, int events)
{
    (void)handle, (void)events;
    must(status);
    zkl_client_dispatch(client);
}

/* Takes no more requests, and lets the jobs that are running finish. */
static void on_stop_signal(uv_signal_t *handle, int number)
{
    (void)number;
    uv_close((uv_handle_t *)handle, NULL);
    uv_close((uv_handle_t *)&requests, NULL);
    stop_when_idle();
}

static void listen_on_loopback(uv_loop_t *loop)
{
    struct sockaddr_in address;
    int size = sizeof address;

    must(uv_ip4_addr("127.0.0.1", 0, &address));
    must(uv_udp_init(loop, &requests));
    must(uv_udp_bind(&requests, (struct sockaddr *)&address, 0));
    must(uv_udp_getsockname(&requests, (struct sockaddr *)&address, &size));
    must(uv_udp_recv_start(&requests, lend_buffer, on_request));
    printf("port %d\n", ntohs(address.sin_port));
}

int main(void)
{
    uv_loop_t *loop = uv_default_loop();
    zkl_config *config;

    setlinebuf(stdout);
    if (zkl_config_new(&config) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    zkl_config_use_dispatch(config);
    if (zkl_client_open(getenv("ZKLOCK_SERVERS"), config, &client) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    zkl_config_free(config);

    must(uv_poll_init(loop, &callbacks_due, zkl_client_fd(client)));
    must(uv_poll_start(&callbacks_due, UV_READABLE, on_callbacks_due));
    must(uv_signal_init(loop, &stop_signal));
    must(uv_signal_start(&stop_signal, on_stop_signal, SIGTERM));
    listen_on_loopback(loop);
    uv_run(loop, UV_RUN_DEFAULT);

    /* The loop has let go of the client's descriptor, so the client may close it. */
    zkl_client_close(client);
    must(uv_loop_close(loop));
    return EXIT_SUCCESS;
}
