/* Keeps a queue's view up to date: by listings, by probes, and by one watch. */
#ifndef CORE_SURVEY_H
#define CORE_SURVEY_H

#include "core/queue.h"

extern const struct watcher_calls survey_watcher_calls;

void survey_list(struct queue *queue);

/* Lists, unless news is on its way already. */
void survey_ensure(struct queue *queue);

/* After a reconnection: finds out which of our creates and deletes were applied. */
void survey_recover(struct queue *queue);

/* The first waiter has `count` rivals in its way. */
void survey_wait_for(struct ticket *ticket, const struct rival *nearest, size_t count);
void survey_stop_waiting(struct queue *queue);

#endif
