#include "referee.h"

#include <inttypes.h>
#include <pthread.h>
#include <utlist.h>

struct referee {
    pthread_mutex_t mutex;
    unsigned permits;
    struct claim *claims; /* newest first */
    int64_t highest_token;
};

struct referee *new_referee(unsigned permits)
{
    struct referee *referee = scratch(sizeof *referee);

    pthread_mutex_init(&referee->mutex, NULL);
    referee->permits = permits;
    return referee;
}

/* Every claim was granted before this call and loss is final, so all the holds that are found
 * certain, one after another, were certain together when it began. */
static void check_exclusion(const struct referee *referee)
{
    unsigned taken = 0;
    bool shared = false;

    for (const struct claim *claim = referee->claims; claim; claim = claim->next) {
        if (zkl_check(claim->hold) == ZKL_OK) {
            taken += claim->weight;
            shared |= claim->weight == 0;
        }
    }
    if (taken > referee->permits || (shared && taken > 0))
        ck_abort_msg("conflicting holds are certain: %u of %u permits%s", taken, referee->permits,
                     shared ? ", and a reader" : "");
}

/* A hold that was lost before it got here may have been overtaken. */
static void check_token(struct referee *referee, const struct claim *claim)
{
    int64_t token = zkl_token(claim->hold);

    if (zkl_check(claim->hold) != ZKL_OK)
        return;
    if (claim->weight == referee->permits && token <= referee->highest_token)
        ck_abort_msg("token %" PRId64 " came after %" PRId64, token, referee->highest_token);
    if (token > referee->highest_token)
        referee->highest_token = token;
}

void referee_enter(struct referee *referee, struct claim *claim)
{
    pthread_mutex_lock(&referee->mutex);
    LL_PREPEND(referee->claims, claim);
    check_exclusion(referee);
    check_token(referee, claim);
    pthread_mutex_unlock(&referee->mutex);
}

void referee_downgrade(struct referee *referee, struct claim *claim)
{
    pthread_mutex_lock(&referee->mutex);
    claim->weight = 0;
    pthread_mutex_unlock(&referee->mutex);

    int result = zkl_downgrade(claim->hold);

    if (result != ZKL_OK)
        EXPECT(result, ZKL_ELOST);
}

void referee_leave(struct referee *referee, struct claim *claim)
{
    pthread_mutex_lock(&referee->mutex);
    LL_DELETE(referee->claims, claim);
    pthread_mutex_unlock(&referee->mutex);
}
