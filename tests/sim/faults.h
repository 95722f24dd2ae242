/* What goes wrong, and what peers and operators do, until `faults_end`. */
#ifndef SIM_FAULTS_H
#define SIM_FAULTS_H

#include "client.h"

extern instant faults_end;

void faults_start(void);

/* The client is about to send something, which is when a fault does most harm. */
void faults_maybe_strike(struct client *client);

#endif
