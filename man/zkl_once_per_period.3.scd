zkl_once_per_period(3)

# NAME

zkl_once_per_period, zkl_once_per_key, zkl_run_finish - run a job once across
hosts

# SYNOPSIS

```
#include <zklock.h>

int zkl_once_per_period(zkl_hold *hold, int64_t fired_ms,
                        int64_t period_ms, int64_t offset_ms,
                        unsigned retries, zkl_run **out);
int zkl_once_per_key(zkl_hold *hold, const char *key, unsigned retries,
                     zkl_run **out);
int zkl_run_finish(zkl_run *run, bool succeeded);
```

# DESCRIPTION

A mutex stops runs from overlapping, but lets each host run in turn. These calls
keep a persistent record of what has been claimed. They need an exclusive
_hold_, and they block.

*zkl_once_per_period*() claims the period whose middle, at _offset_ms_ + n \*
_period_ms_, is nearest to _fired_ms_. That is this host's wall clock when the
job was started, in milliseconds since 1970: read it before waiting for the
lock.

*zkl_once_per_key*() claims _key_.

A run that failed or never finished may be claimed again, _retries_ times. With
0, a job runs at most once.

*zkl_run_finish*() records the outcome and consumes _run_ unless the result is
*ZKL_EMISUSE*. Call it before the
release.

# RETURN VALUE

*ZKL_OK* if this caller is to run the job, *ZKL_EDONE* if it is already claimed,
*ZKL_ECLOCK* if this host's clock is far from the ensemble's, or another code
from *zkl_strerror*(3).

# EXAMPLES

```
bool send_invoices(void);
zkl_run *run;

if (zkl_acquire(lock, ZKL_FOREVER, &hold) == ZKL_OK) {
    if (zkl_once_per_key(hold, "invoices-march", 0, &run) == ZKL_OK)
        zkl_run_finish(run, send_invoices());
    zkl_release(hold);
}
```

# SEE ALSO

*libzklock*(3), *zkl_list*(3), *zklock*(1)
