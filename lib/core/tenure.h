/* What a ticket does with its node while it has one: watch it, mark it and downgrade it. */
#ifndef CORE_TENURE_H
#define CORE_TENURE_H

#include "core/ticket.h"

void tenure_init(struct ticket *ticket);
void tenure_begin(struct ticket *ticket);
void tenure_end(struct ticket *ticket);

/* Both come before the ticket changes lanes. */
void tenure_admitted(struct ticket *ticket);
void tenure_given_up(struct ticket *ticket);

void tenure_advance(struct ticket *ticket);

/* Watches the node from now on, so that its existence is known without asking. */
void tenure_watch(struct ticket *ticket);

/* Without an heir the node stays a writer's, which keeps out more than it must and never less. */
void tenure_downgrade(struct ticket *ticket, bool make_heir);

#endif
