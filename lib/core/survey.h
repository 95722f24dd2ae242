/* Keeps a queue's view up to date, by listings and by probes. */
#ifndef CORE_SURVEY_H
#define CORE_SURVEY_H

#include "core/queue.h"

void survey_list(struct queue *queue);

/* Lists, unless news is on its way already. */
void survey_ensure(struct queue *queue);

/* Finds out which of the `count` rivals in the first waiter's way are left. */
void survey_refresh(struct ticket *ticket, const struct rival *nearest, size_t count);

/* After a reconnection: finds out which of our creates and deletes were applied. */
void survey_recover(struct queue *queue);

/* For the replies to reads that leave a watch. A refusal to `verb` fails every waiter. */
void survey_take_listing(struct queue *queue, const struct reply *reply);
void survey_refused(struct queue *queue, const struct reply *reply, const char *verb);

#endif
