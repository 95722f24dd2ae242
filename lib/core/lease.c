#include "core/lease.h"

/* A quarter of T for the report, and a twentieth for a leader that asks for it late. */
static duration report_delay(const struct lease *lease)
{
    return lease->timeout / 4 + lease->timeout / 20;
}

/* Our clock may run up to 1% slower than the leader's. */
static instant expiry(const struct lease *lease, instant active)
{
    return active + lease->timeout - lease->timeout / 100;
}

static void count_reports(struct lease *lease, instant now)
{
    while (lease->count > 0 && lease->samples[lease->oldest].answered + report_delay(lease) < now) {
        lease->reported = lease->samples[lease->oldest].sent;
        lease->oldest = (lease->oldest + 1) % LEASE_SAMPLES;
        lease->count--;
    }
}

/* Samples are T/32 apart or more, so those within one report delay always fit. */
static void add_sample(struct lease *lease, instant sent, instant now)
{
    count_reports(lease, now);
    size_t next = (lease->oldest + lease->count) % LEASE_SAMPLES;
    size_t newest = (next + LEASE_SAMPLES - 1) % LEASE_SAMPLES;
    if (lease->count > 0 && now < lease->samples[newest].answered + lease->timeout / 32)
        return;
    lease->samples[next].sent = sent;
    lease->samples[next].answered = now;
    lease->count++;
}

void lease_connected(struct lease *lease, instant began, duration timeout)
{
    instant until = lease->until;
    bool shorter = timeout < lease->timeout;
    *lease = (struct lease){.timeout = timeout, .reported = began, .delivered = began};
    lease->until = shorter ? earlier(until, expiry(lease, began)) : until;
}

struct stamp lease_stamp(struct lease *lease, instant now)
{
    count_reports(lease, now);
    return (struct stamp){.sent = now, .reported = lease->reported, .delivered = lease->delivered};
}

void lease_answered(struct lease *lease, const struct stamp *stamp, enum reach reach, instant now)
{
    add_sample(lease, stamp->sent, now);
    if (reach >= REACHED_LEADER)
        lease->delivered = later(lease->delivered, stamp->reported);
    if (reach == REACHED_QUORUM)
        lease->until = later(lease->until, expiry(lease, stamp->delivered));
}

instant lease_prospect(struct lease *lease, instant now)
{
    count_reports(lease, now);
    return expiry(lease, lease->reported);
}
