/* Running once. The lock keeps runs from overlapping. That there is only one rests on the record
 * alone, which is only ever replaced by compare-and-set, so it holds even for a stale holder. */
#include "api/hold.h"
#include "api/once_record.h"
#include "runtime/call.h"
#include "runtime/client.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A clock may be off by half a period, within these bounds. */
#define LEAST_TOLERANCE_MS INT64_C(10000)
#define MOST_TOLERANCE_MS INT64_C(3600000)

/* Sums of a few such times cannot overflow. */
#define LONGEST_MS (INT64_MAX / 8)

#define NO_RECORD (-1)

/* What the caller wants to claim. A key has no period. */
struct occasion {
    const char *key;
    int64_t fired_ms;
    int64_t period_ms;
    int64_t offset_ms;
    unsigned retries;
};

struct zkl_run {
    zkl_client *client;
    struct once_record record;
    int32_t version; /* of the record's node, or NO_RECORD */
    char path[PATH_SIZE];
};

/* The record and the ensemble's clock, at one moment. */
struct reading {
    struct once_record record;
    int32_t version;
    int64_t serial; /* no two readings of a path have the same */
    int64_t ensemble_ms;
    int64_t skew_ms; /* how far this host's clock is ahead, at the least */
};

static int64_t wall_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    if (value < least)
        return least;
    return value > most ? most : value;
}

static int refused(const struct call *call, const char *verb)
{
    return fault_from_reply(thread_fault(), &call->reply, verb, call->message.path);
}

static int take_record(const struct call *get, struct reading *reading)
{
    reading->version = get->reply.status == STATUS_OK ? get->reply.stat.version : NO_RECORD;
    if (get->reply.status == STATUS_NO_NODE)
        return ZKL_OK;
    if (get->reply.status != STATUS_OK)
        return refused(get, "read");
    if (!once_record_parse(&get->reply, &reading->record))
        return fault_set(thread_fault(), ZKL_ESERVER,
                         PATH_FORMAT " is no record that this version of zklock can read; upgrade "
                                     "zklock, or delete the node",
                         get->message.path);
    return ZKL_OK;
}

/* The write to the directory gets the leader's time, and keeps the read from being stale. */
static int read_record(const zkl_run *run, const char *lock_path, struct reading *reading)
{
    enum { MAKE, TOUCH, GET, CALLS };
    char directory[PATH_SIZE];
    (void)snprintf(directory, sizeof directory, "%s" ONCE_DIRECTORY, lock_path);
    struct bytes nothing = text_of("");
    struct call calls[CALLS] = {
        [MAKE].message = {.operation = OP_CREATE,
                          .path = directory,
                          .data = nothing,
                          .kind = KIND_PERSISTENT},
        [TOUCH].message = {.operation = OP_SET,
                           .path = directory,
                           .data = nothing,
                           .version = ANY_VERSION},
        [GET].message = {.operation = OP_GET, .path = run->path},
    };

    int64_t before_ms = wall_clock_ms();
    int result = call_all(run->client, calls, CALLS);
    const struct reply *touch = &calls[TOUCH].reply;
    *reading = (struct reading){.serial = (uint32_t)touch->stat.version,
                                .ensemble_ms = touch->stat.modified_ms};
    reading->skew_ms =
        clamp(reading->ensemble_ms, before_ms, wall_clock_ms()) - reading->ensemble_ms;

    if (result == ZKL_OK && touch->status == STATUS_NO_NODE)
        result = refused(&calls[MAKE], "create");
    else if (result == ZKL_OK && touch->status != STATUS_OK)
        result = refused(&calls[TOUCH], "write");
    else if (result == ZKL_OK)
        result = take_record(&calls[GET], reading);
    call_clear(calls, CALLS);
    return result;
}

/* A claim from the future would block the periods before it, so none is ever written. */
static int check_clock(const zkl_run *run, const struct occasion *occasion,
                       const struct reading *reading)
{
    int64_t tolerance_ms = clamp(occasion->period_ms / 2, LEAST_TOLERANCE_MS, MOST_TOLERANCE_MS);
    int64_t lead_ms = occasion->fired_ms - reading->ensemble_ms;
    int64_t error_ms = lead_ms > tolerance_ms ? lead_ms : reading->skew_ms;
    if (llabs(error_ms) > tolerance_ms)
        return fault_set(
            thread_fault(), ZKL_ECLOCK,
            "this host's clock is %lld s %s ZooKeeper's, and %" PRId64 " s are allowed",
            llabs(error_ms) / 1000, error_ms > 0 ? "ahead of" : "behind", tolerance_ms / 1000);

    /* Only a wrong clock in the ensemble lets this happen, and skipping would hide it. */
    if (reading->record.fired_ms - reading->ensemble_ms > MOST_TOLERANCE_MS)
        return fault_set(thread_fault(), ZKL_ECLOCK,
                         "the record " PATH_FORMAT " lies in the future: ZooKeeper's clock is "
                         "wrong, or it was and the node must be deleted",
                         run->path);
    return ZKL_OK;
}

static int64_t period_of(const struct occasion *occasion, int64_t fired_ms)
{
    int64_t shifted_ms = fired_ms - occasion->offset_ms + occasion->period_ms / 2;
    return shifted_ms / occasion->period_ms - (shifted_ms % occasion->period_ms < 0);
}

/* Which is later: the occasion (above 0) or the recorded one. Firings that are less than half a
 * period apart are the same even with a boundary between them, so skew there runs nothing twice. */
static int64_t compare_with_record(const struct occasion *occasion,
                                   const struct once_record *record)
{
    if (occasion->key || llabs(occasion->fired_ms - record->fired_ms) < occasion->period_ms / 2)
        return 0;
    return period_of(occasion, occasion->fired_ms) - period_of(occasion, record->fired_ms);
}

/* Fills in the record that claims the occasion, or returns ZKL_EDONE. */
static int plan_claim(zkl_run *run, const struct occasion *occasion, int64_t token,
                      const struct reading *reading)
{
    const struct once_record *last = &reading->record;
    int64_t order = reading->version == NO_RECORD ? 1 : compare_with_record(occasion, last);
    bool abandoned =
        last->state == RUN_FAILED || (last->state == RUN_STARTED && last->token < token);
    bool retry = order == 0 && abandoned && last->attempt <= occasion->retries;
    if (order <= 0 && !retry)
        return fault_set(thread_fault(), ZKL_EDONE,
                         PATH_FORMAT " was claimed %" PRId64 " s ago, under token %" PRId64,
                         run->path, (reading->ensemble_ms - last->claimed_ms) / 1000, last->token);

    run->version = reading->version;
    run->record = (struct once_record){
        .state = RUN_STARTED,
        .attempt = retry ? last->attempt + 1 : 1,
        .token = token,
        .claim = reading->serial,
        .fired_ms = retry ? last->fired_ms : occasion->fired_ms,
        .claimed_ms = reading->ensemble_ms,
        .succeeded_ms = last->succeeded_ms,
    };
    return ZKL_OK;
}

/* Stores the run's record over the version that it knows, or returns ZKL_ELOST. A write whose reply
 * was lost is refused when it is repeated, so what counts is what is read behind it. */
static int write_record(zkl_run *run)
{
    enum { WRITE, GET, CALLS };
    char text[PAYLOAD_SIZE];
    struct call calls[CALLS] = {
        [WRITE].message = {.operation = run->version == NO_RECORD ? OP_CREATE : OP_SET,
                           .path = run->path,
                           .data = once_record_format(&run->record, run->client->identity, text),
                           .kind = KIND_PERSISTENT,
                           .version = run->version},
        [GET].message = {.operation = OP_GET, .path = run->path},
    };
    int result = call_all(run->client, calls, CALLS);
    const struct reply *write = &calls[WRITE].reply;
    const struct reply *get = &calls[GET].reply;
    bool overtaken = write->status == STATUS_BAD_VERSION || write->status == STATUS_EXISTS ||
                     write->status == STATUS_NO_NODE;

    if (result == ZKL_OK && write->status == STATUS_OK)
        run->version = write->stat.version;
    else if (result == ZKL_OK && !overtaken)
        result = refused(&calls[WRITE], "write");
    else if (result == ZKL_OK && get->status == STATUS_OK && text_equals(get->data, text))
        run->version = get->stat.version;
    else if (result == ZKL_OK)
        result = fault_set(thread_fault(), ZKL_ELOST,
                           "someone else has changed the record " PATH_FORMAT, run->path);
    call_clear(calls, CALLS);
    return result;
}

static int check_hold(const zkl_hold *hold)
{
    int result = client_check_may_block(hold_client(hold));
    if (result != ZKL_OK)
        return result;
    if (!hold_path(hold) || zkl_check(hold) == ZKL_EBUSY)
        return error_misuse("a run needs an exclusive hold on a single lock");
    return hold_explain(hold, zkl_check(hold));
}

static int try_claim(zkl_run *run, const zkl_hold *hold, const struct occasion *occasion)
{
    struct reading reading;
    int result = read_record(run, hold_path(hold), &reading);
    if (result == ZKL_OK && !occasion->key)
        result = check_clock(run, occasion, &reading);
    if (result == ZKL_OK)
        result = plan_claim(run, occasion, zkl_token(hold), &reading);
    if (result == ZKL_OK)
        result = check_hold(hold);
    return result == ZKL_OK ? write_record(run) : result;
}

static int claim(zkl_hold *hold, const struct occasion *occasion, zkl_run **out)
{
    int result = check_hold(hold);
    if (result != ZKL_OK)
        return result;
    zkl_run *run = calloc(1, sizeof *run);
    if (!run)
        return error_no_memory();

    run->client = hold_client(hold);
    result = once_record_path(hold_path(hold), occasion->key, run->path, thread_fault());

    /* An earlier holder may record its outcome late, between our read and our write. */
    if (result == ZKL_OK) {
        do
            result = try_claim(run, hold, occasion);
        while (result == ZKL_ELOST && zkl_check(hold) == ZKL_OK);
    }
    if (result != ZKL_OK) {
        free(run);
        return result;
    }
    client_ref(run->client);
    *out = run;
    return ZKL_OK;
}

int zkl_once_per_period(zkl_hold *hold, int64_t fired_ms, int64_t period_ms, int64_t offset_ms,
                        unsigned retries, zkl_run **out)
{
    if (out)
        *out = NULL;
    if (!hold || !out)
        return error_invalid("a run needs a hold, and a place for the result");
    if (period_ms <= 0 || period_ms > LONGEST_MS || fired_ms < 0 || fired_ms > LONGEST_MS)
        return error_invalid("a run needs a period above 0, and a time since 1970");
    struct occasion occasion = {NULL, fired_ms, period_ms, offset_ms % period_ms, retries};
    return claim(hold, &occasion, out);
}

int zkl_once_per_key(zkl_hold *hold, const char *key, unsigned retries, zkl_run **out)
{
    if (out)
        *out = NULL;
    if (!hold || !out || !key || *key == '\0')
        return error_invalid("a run needs a hold, a key, and a place for the result");
    return claim(hold, &(struct occasion){.key = key, .retries = retries}, out);
}

int zkl_run_finish(zkl_run *run, bool succeeded)
{
    if (!run)
        return error_invalid("the run is NULL");
    int result = client_check_may_block(run->client);
    if (result != ZKL_OK)
        return result;
    run->record.state = succeeded ? RUN_SUCCEEDED : RUN_FAILED;
    result = write_record(run);
    client_unref(run->client);
    free(run);
    return result;
}
