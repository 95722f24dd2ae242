/* Fails the test if conflicting holds are certain at once, or if a token does not rise. */
#ifndef SUPPORT_REFEREE_H
#define SUPPORT_REFEREE_H

#include "fixture.h"

struct referee;

/* A hold from its grant until just before its release. */
struct claim {
    struct claim *next;
    zkl_hold *hold;
    unsigned weight; /* permits taken, or 0 for a shared hold */
};

struct referee *new_referee(unsigned permits);
void referee_enter(struct referee *referee, struct claim *claim);
void referee_downgrade(struct referee *referee, struct claim *claim);
void referee_leave(struct referee *referee, struct claim *claim);

#endif
