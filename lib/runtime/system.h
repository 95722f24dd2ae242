/* The clock, threads and fork(), as the library needs them. */
#ifndef RUNTIME_SYSTEM_H
#define RUNTIME_SYSTEM_H

#include "core/instant.h"

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

/* Sessions expire while this machine sleeps, so the lease runs on the clock that counts that. */
#define LEASE_CLOCK CLOCK_BOOTTIME

instant clock_now(void);
struct timespec timespec_of(duration time);

/* The thread blocks every signal. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* A cancellation inside the library would leave it locked, so it has to wait. */
int cancellation_defer(void);
void cancellation_restore(int state);

/* May return early, as any wait on a condition may. */
void condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, instant deadline);

/* Differs between a process and its children. Costs no system call. */
unsigned process_generation(void);

#endif
