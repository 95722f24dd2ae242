/* What is stored about the latest run for a period or a key. docs/formats.md has the format. */
#ifndef API_ONCE_RECORD_H
#define API_ONCE_RECORD_H

#include "core/path.h"
#include "core/payload.h"

/* As a suffix of the lock's path. */
#define ONCE_DIRECTORY "/once"

enum run_state { RUN_STARTED, RUN_SUCCEEDED, RUN_FAILED };

struct once_record {
    enum run_state state;
    int64_t attempt;      /* from 1 */
    int64_t token;        /* of the hold that made the claim */
    int64_t claim;        /* tells apart the claims of one hold */
    int64_t fired_ms;     /* by the first claimant's clock; 0 for a key */
    int64_t claimed_ms;   /* by the ensemble's, as is the next */
    int64_t succeeded_ms; /* this or an earlier run's success, else 0 */
};

/* `key` is NULL for the record of periods. */
int once_record_path(const char *lock_path, const char *key, char out[PATH_SIZE],
                     struct fault *fault);

bool once_record_is_named(const char *name);

/* Returns false for data of another kind or version. */
bool once_record_parse(const struct reply *reply, struct once_record *record);

struct bytes once_record_format(const struct once_record *record, const char *identity,
                                char out[PAYLOAD_SIZE]);

#endif
