/* A client for the chaos tests: threads that contend for locks, and write down all that the library
 * tells them. history.py describes the record.
 *
 * usage: worker HABIT SERVERS SESSION_MS STORE SEED RECIPE:LONGEST_HOLD_MS:PATH...
 *
 * SESSION_MS 0 means the default. Each last argument is one thread. SIGTERM ends the work.
 */
#include <zklock.h>

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { PERMITS = 2, CHECK_EVERY_MS = 20, NANOSECONDS_PER_MS = 1000000, FIXED_ARGUMENTS = 6 };

enum habit {
    CYCLING,  /* acquires and releases, over and over */
    STEADY,   /* acquires once, and does not release even after a loss */
    RECKLESS, /* the same, but takes the hold for certain throughout: the checker must object */
};

struct contender {
    int number;
    const char *recipe;
    const char *path;
    int64_t longest_hold_ms;
    unsigned seed;
    zkl_lock *lock;
    FILE *store;
    pthread_t thread;
};

static enum habit habit;
static atomic_bool stopping;

/* The library's own clock, which every process on this machine shares. */
static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec * 1000 * NANOSECONDS_PER_MS + time.tv_nsec;
}

static void rest(int64_t milliseconds)
{
    usleep((useconds_t)milliseconds * 1000);
}

static int64_t random_below(struct contender *self, int64_t bound)
{
    return rand_r(&self->seed) % bound;
}

static void require(int result)
{
    if (result != ZKL_OK)
        errx(EXIT_FAILURE, "%s: %s", zkl_strerror(result), zkl_error_detail());
}

/* Each line is one write, so that it is whole and in the file even if SIGKILL comes next. */
static void record(const struct contender *self, const char *event, int64_t token, int64_t at,
                   int64_t value)
{
    dprintf(STDOUT_FILENO, "%s %d %s %" PRId64 " %" PRId64 " %" PRId64 "\n", event, self->number,
            self->path, token, at, value);
}

static void record_event(zkl_hold *hold, zkl_event event, void *arg)
{
    if (event == ZKL_EVENT_QUEUED)
        record(arg, "queued", 0, now(), 0);
    if (event == ZKL_EVENT_SUSPECT)
        record(arg, "suspect", zkl_token(hold), now(), 0);
    if (event == ZKL_EVENT_LOST)
        record(arg, "told", zkl_token(hold), now(), 0);
}

static void print_log(zkl_log_level level, const char *message, void *arg)
{
    (void)level;
    (void)arg;
    fprintf(stderr, "%.3f %s\n", (double)now() / 1e9, message);
}

/* The store of store.py
 * --------------------------------------------------------------------------*/

static FILE *connect_to_store(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        err(EXIT_FAILURE, "%s", path);
    return fdopen(descriptor, "r");
}

/* Returns the counter, or -1 if the store refuses the token. */
static int64_t ask_store(struct contender *self, const char *verb, int64_t token, int64_t value)
{
    char answer[32];
    dprintf(fileno(self->store), "%s %s %" PRId64 " %" PRId64 "\n", verb, self->path, token, value);
    if (!fgets(answer, sizeof answer, self->store))
        errx(EXIT_FAILURE, "the store has gone");
    return strtoll(answer, NULL, 10);
}

/* Contending -----------------------------------------------------------------------------------*/

/* Until when the library vouches for the hold, or 0 if it does not. The clock was read first, so a
 * pause in between can only shorten the claim. */
static int64_t certain_until(const zkl_hold *hold, int64_t asked)
{
    if (habit == RECKLESS)
        return INT64_MAX;
    if (zkl_check(hold) != ZKL_OK)
        return 0;
    return asked + zkl_time_left(hold) * NANOSECONDS_PER_MS;
}

/* Carries on after a loss, as a slow program would: the successor must then wait for ZooKeeper to
 * expire the session, and the library has the chance to take the loss back, which it must not. */
static void work(struct contender *self, const zkl_hold *hold, int64_t duration_ms)
{
    int64_t end = now() + duration_ms * NANOSECONDS_PER_MS;
    int64_t recorded = -1;
    for (;;) {
        int64_t asked = now();
        int64_t until = certain_until(hold, asked);
        if (until == 0 ? recorded != 0 : until - NANOSECONDS_PER_MS > recorded) {
            record(self, until ? "certain" : "uncertain", zkl_token(hold), asked, until);
            recorded = until;
        }
        int64_t left_ms = (end - asked) / NANOSECONDS_PER_MS;
        if (stopping || left_ms <= 0)
            return;
        rest(left_ms < CHECK_EVERY_MS ? left_ms : CHECK_EVERY_MS);
    }
}

static int64_t choose_duration(struct contender *self)
{
    return habit == CYCLING ? random_below(self, self->longest_hold_ms) : self->longest_hold_ms;
}

static int64_t choose_timeout(struct contender *self)
{
    static const int64_t timeouts[] = {0, 50, 1000, ZKL_FOREVER, ZKL_FOREVER};
    return habit == CYCLING ? timeouts[random_below(self, sizeof timeouts / sizeof *timeouts)]
                            : ZKL_FOREVER;
}

static void work_shared(struct contender *self, const zkl_hold *hold, int64_t limit)
{
    record(self, "shared", zkl_token(hold), now(), limit);
    work(self, hold, choose_duration(self));
}

/* Writes without checking the hold first, so that only the token guards the counter. */
static void work_exclusive(struct contender *self, const zkl_hold *hold)
{
    int64_t token = zkl_token(hold);
    record(self, "exclusive", token, now(), 1);
    int64_t counter = ask_store(self, "read", token, 0);
    work(self, hold, choose_duration(self));
    if (counter >= 0)
        ask_store(self, "write", token, counter + 1);
}

static bool uses(const struct contender *self, const char *recipe)
{
    return strcmp(self->recipe, recipe) == 0;
}

static void maybe_downgrade(struct contender *self, zkl_hold *hold)
{
    if (!uses(self, "rwlock") || random_below(self, 2) == 0)
        return;
    record(self, "released", zkl_token(hold), now(), 0);
    if (zkl_downgrade(hold) == ZKL_OK)
        work_shared(self, hold, 0);
}

static void release(struct contender *self, zkl_hold *hold)
{
    record(self, "released", zkl_token(hold), now(), 0);
    int result = random_below(self, 2) ? zkl_release(hold) : zkl_release_async(hold, NULL, NULL);
    if (result != ZKL_ELOST && result != ZKL_EUNAVAILABLE)
        require(result);
}

static void take_a_turn(struct contender *self)
{
    bool reading = uses(self, "rwlock") && random_below(self, 2);
    zkl_hold *hold;
    int result =
        (reading ? zkl_acquire_shared : zkl_acquire)(self->lock, choose_timeout(self), &hold);
    if (result == ZKL_EBUSY || result == ZKL_EUNAVAILABLE || result == ZKL_ECANCELED)
        return;
    require(result);

    if (reading) {
        work_shared(self, hold, 0);
    } else if (uses(self, "semaphore")) {
        work_shared(self, hold, PERMITS);
    } else {
        work_exclusive(self, hold);
        maybe_downgrade(self, hold);
    }
    release(self, hold);
}

static void *contend(void *arg)
{
    struct contender *self = arg;
    do {
        take_a_turn(self);
        rest(random_below(self, CHECK_EVERY_MS));
    } while (!stopping && habit == CYCLING);
    return NULL;
}

/* Starting and stopping ------------------------------------------------------------------------*/

static enum habit parse_habit(const char *name)
{
    if (strcmp(name, "steady") == 0)
        return STEADY;
    return strcmp(name, "reckless") == 0 ? RECKLESS : CYCLING;
}

static zkl_client *open_client(const char *servers, int64_t session_ms)
{
    zkl_config *config;
    zkl_client *client;
    require(zkl_config_new(&config));
    if (session_ms != 0)
        require(zkl_config_set_session_timeout(config, session_ms));
    zkl_config_on_log(config, ZKL_LOG_INFO, print_log, NULL);
    require(zkl_client_open(servers, config, &client));
    zkl_config_free(config);
    return client;
}

static void start(struct contender *self, zkl_client *client, char *description)
{
    self->recipe = strsep(&description, ":");
    self->longest_hold_ms = strtoll(strsep(&description, ":"), NULL, 10);
    self->path = description;

    if (uses(self, "semaphore"))
        require(zkl_semaphore_new(client, self->path, PERMITS, &self->lock));
    else if (uses(self, "rwlock"))
        require(zkl_rwlock_new(client, self->path, &self->lock));
    else
        require(zkl_mutex_new(client, self->path, &self->lock));
    zkl_lock_on_event(self->lock, record_event, self);

    if (pthread_create(&self->thread, NULL, contend, self) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
}

static void stop(struct contender *self)
{
    zkl_lock_cancel(self->lock);
    pthread_join(self->thread, NULL);
    zkl_lock_free(self->lock);
    fclose(self->store);
}

int main(int argc, char **argv)
{
    if (argc <= FIXED_ARGUMENTS)
        errx(EXIT_FAILURE, "too few arguments: see the top of worker.c");
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    sigset_t terminate;
    sigemptyset(&terminate);
    sigaddset(&terminate, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &terminate, NULL);

    habit = parse_habit(argv[1]);
    zkl_client *client = open_client(argv[2], strtoll(argv[3], NULL, 10));
    int count = argc - FIXED_ARGUMENTS;
    struct contender contenders[count];
    for (int i = 0; i < count; i++) {
        contenders[i] = (struct contender){.number = i,
                                           .store = connect_to_store(argv[4]),
                                           .seed = strtoul(argv[5], NULL, 10) + i};
        start(&contenders[i], client, argv[FIXED_ARGUMENTS + i]);
    }

    int received;
    sigwait(&terminate, &received);
    stopping = true;
    for (int i = 0; i < count; i++)
        stop(&contenders[i]);
    zkl_client_close(client);
    return EXIT_SUCCESS;
}
