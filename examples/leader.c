/* Leads while it is certain to be the leader, steps down when it is not, and campaigns again.
 * SPDX-License-Identifier: Apache-2.0
 *
 *     ZKLOCK_SERVERS=zk1,zk2,zk3 leader "$HOSTNAME"
 *
 * zkl_check() decides whether to do the next piece of work. The event only cuts the wait short.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zklock.h>

/* How long the group goes without a leader after one dies. */
enum { SESSION_TIMEOUT_MS = 5000 };

struct candidate {
    zkl_lock *election;
    sem_t wake_up;
    atomic_bool stopping;
};

/* Runs on the library's thread, so it only wakes the one that does the work. */
static void on_event(zkl_hold *hold, zkl_event event, void *arg)
{
    struct candidate *candidate = arg;

    (void)hold;
    if (event == ZKL_EVENT_LOST)
        sem_post(&candidate->wake_up);
}

static void rest_a_second(struct candidate *candidate)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    sem_timedwait(&candidate->wake_up, &deadline);
}

static void lead(struct candidate *candidate, const zkl_hold *term)
{
    /* Send the token with each order, so that followers can refuse those of an earlier term. */
    while (zkl_check(term) == ZKL_OK && !candidate->stopping) {
        printf("leading in term %" PRId64 "\n", zkl_token(term));
        rest_a_second(candidate);
    }
    puts(candidate->stopping ? "resigned" : "stepped down");
}

static void *campaign(void *arg)
{
    struct candidate *candidate = arg;
    zkl_hold *term;
    int result;

    /* The acquire outlasts outages and expired sessions. The release comes after the work has
     * stopped, because it lets the next leader begin. */
    while ((result = zkl_acquire(candidate->election, ZKL_FOREVER, &term)) == ZKL_OK) {
        lead(candidate, term);
        zkl_release(term);
    }
    if (result != ZKL_ECANCELED)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    return NULL;
}

static void campaign_until_signal(struct candidate *candidate)
{
    sigset_t stop_signals;
    pthread_t thread;
    int received;

    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    if (pthread_create(&thread, NULL, campaign, candidate) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    sigwait(&stop_signals, &received);

    zkl_lock_cancel(candidate->election);
    candidate->stopping = true;
    sem_post(&candidate->wake_up);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    struct candidate candidate = {0};
    zkl_config *config;
    zkl_client *client;

    if (argc != 2)
        errx(EXIT_FAILURE, "usage: leader ID");
    setlinebuf(stdout);
    sem_init(&candidate.wake_up, 0, 0);

    if (zkl_config_new(&config) != ZKL_OK ||
        zkl_config_set_session_timeout(config, SESSION_TIMEOUT_MS) != ZKL_OK ||
        zkl_client_open(getenv("ZKLOCK_SERVERS"), config, &client) != ZKL_OK ||
        zkl_election_new(client, "/service/leader", argv[1], &candidate.election) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    zkl_config_free(config);
    zkl_lock_on_event(candidate.election, on_event, &candidate);

    campaign_until_signal(&candidate);

    zkl_lock_free(candidate.election);
    zkl_client_close(client);
    sem_destroy(&candidate.wake_up);
    return EXIT_SUCCESS;
}
