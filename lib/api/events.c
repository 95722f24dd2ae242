#include "api/events.h"

#include "api/statistics.h"
#include "runtime/log.h"

#include <inttypes.h>
#include <utlist.h>

/* A slow callback may miss a repeated outage. It still hears SUSPECT and RESTORED in turn. */
static bool is_news(zkl_hold *hold, zkl_event event)
{
    if (event != ZKL_EVENT_SUSPECT && event != ZKL_EVENT_RESTORED)
        return true;
    bool was_suspect = hold->heard_suspect;
    hold->heard_suspect = event == ZKL_EVENT_SUSPECT;
    return hold->heard_suspect != was_suspect;
}

static void deliver(struct parcel *parcel)
{
    const struct letter *letter = CONTAINER_OF(parcel, struct letter, parcel);
    zkl_hold *hold = letter->hold;
    int kind = (int)(letter - hold->letters);
    if (kind == LETTER_ACQUIRED)
        hold->on_acquired(hold, hold_explain(hold, hold->acquire_result), hold->acquired_argument);
    else if (kind == LETTER_RELEASE_DONE)
        hold->on_released(hold_explain(hold, hold->release_result), hold->released_argument);
    else if (is_news(hold, (zkl_event)kind))
        hold->on_event(hold, (zkl_event)kind, hold->event_argument);
    zkl_hold_unref(hold);
}

static void post(zkl_hold *hold, int kind)
{
    struct letter *letter = &hold->letters[kind];
    if (!letter->hold)
        *letter = (struct letter){{.deliver = deliver}, hold};
    zkl_hold_ref(hold);
    if (!courier_post(&hold->client->courier, &letter->parcel))
        hold->references--;
}

static bool is_listening(const zkl_hold *hold)
{
    return hold->prev != NULL;
}

void events_subscribe(zkl_hold *hold)
{
    hold->on_event = hold->lock->on_event;
    hold->event_argument = hold->lock->event_argument;
    if (hold->on_event && !hold->client->closed)
        DL_APPEND(hold->client->listeners, hold);
}

static void unsubscribe(zkl_hold *hold, bool say_so)
{
    if (!is_listening(hold))
        return;
    if (say_so)
        post(hold, ZKL_EVENT_RELEASED);
    DL_DELETE(hold->client->listeners, hold);
    hold->prev = NULL;
}

static void raise_event(zkl_hold *base, zkl_event event)
{
    base->heard_any = true;
    if (is_listening(base))
        post(base, (int)event);
    if (base->reader && is_listening(base->reader))
        post(base->reader, (int)event);
}

static bool wake(zkl_hold *hold, int result)
{
    struct sleeper *sleeper = hold->sleeper;
    hold->sleeper = NULL;
    if (sleeper)
        client_wake(hold->client, sleeper, result);
    return sleeper != NULL;
}

static void end_acquire(zkl_hold *hold, int result)
{
    hold->acquire_result = result;
    if (hold->on_acquired) {
        post(hold, LETTER_ACQUIRED);
        return;
    }
    wake(hold, result);
    if (result == ZKL_OK)
        hold->entries = 1;
    else
        unsubscribe(hold, hold->heard_any); /* its caller never gets a hold to release */
}

/* Only a set's first token is sure to be below those of later grants on all of its paths. */
static int64_t first_token(const struct claim *claim)
{
    const struct ticket *ticket = claim->tickets;
    return ticket->rule->is_gate ? ticket[1].token : ticket->token;
}

static void on_granted(zkl_hold *hold)
{
    const struct claim *claim = &hold->claim;
    hold->token = first_token(claim);
    hold->verdict = ZKL_OK;
    hold->until = after(claim->granted, claim->max_hold);
    statistics_count(hold->client, ZKL_COUNT_ACQUIRES);
    statistics_time(hold->client, ZKL_TIME_WAITING, claim->granted - claim->started);
    log_line(hold->client, ZKL_LOG_DEBUG, "acquired " PATH_FORMAT " with the token %" PRId64,
             claim->tickets->rule->lock, first_token(claim));
    end_acquire(hold, ZKL_OK);
}

static void on_failed(zkl_hold *hold)
{
    struct fault *fault = &hold->claim.fault;
    if (fault->code == ZKL_EUNAVAILABLE)
        client_explain_outage(hold->client, fault);
    if (fault->code == ZKL_EUNAVAILABLE || fault->code == ZKL_EBUSY)
        statistics_count(hold->client, ZKL_COUNT_TIMEOUTS);
    log_line(hold->client, ZKL_LOG_DEBUG, "%s", fault->detail);
    hold_invalidate(hold, fault->code);
    end_acquire(hold, fault->code);
}

static void on_lost(zkl_hold *hold)
{
    zkl_client *client = hold->client;
    hold_invalidate(hold, ZKL_ELOST);
    if (hold->reader)
        hold_invalidate(hold->reader, ZKL_ELOST);
    statistics_count(client, ZKL_COUNT_LOSSES);
    statistics_time(client, ZKL_TIME_HOLDING, client->session.now - hold->claim.granted);
    raise_event(hold, ZKL_EVENT_LOST);
    log_line(client, client->closed ? ZKL_LOG_INFO : ZKL_LOG_ERROR, "%s", hold->claim.fault.detail);
}

void events_released(zkl_hold *hold, int result)
{
    hold->release_result = result;
    if (!wake(hold, result) && hold->on_released)
        post(hold, LETTER_RELEASE_DONE);
    unsubscribe(hold, true);
}

static void on_released(zkl_hold *base)
{
    zkl_hold *releaser = base->releaser;
    base->releaser = NULL;
    events_released(releaser, base->claim.release_result);
    zkl_hold_unref(releaser);
}

void events_on_notice(struct claim *claim, enum notice notice)
{
    zkl_hold *hold = CONTAINER_OF(claim, zkl_hold, claim);
    switch (notice) {
    case NOTICE_QUEUED:
        raise_event(hold, ZKL_EVENT_QUEUED);
        break;
    case NOTICE_GRANTED:
        on_granted(hold);
        break;
    case NOTICE_FAILED:
        on_failed(hold);
        break;
    case NOTICE_SUSPECT:
        raise_event(hold, ZKL_EVENT_SUSPECT);
        break;
    case NOTICE_RESTORED:
        raise_event(hold, ZKL_EVENT_RESTORED);
        break;
    case NOTICE_REVOKED:
        raise_event(hold, ZKL_EVENT_REVOKE);
        break;
    case NOTICE_LOST:
        on_lost(hold);
        break;
    case NOTICE_RELEASED:
        on_released(hold);
        break;
    case NOTICE_FINISHED:
        zkl_hold_unref(hold);
        break;
    }
}

void events_close(zkl_client *client)
{
    while (client->listeners)
        unsubscribe(client->listeners, true);
}
