/* A zklock inside the job of another.
 *
 * Each keeper listens on a socket that is named after its process, and tells its own descendants
 * which token it holds. A nested zklock asks the keepers among its ancestors, and then looks for
 * that node under its own path on its own servers. So nothing rests on the environment, or on how
 * the path and the servers were spelled. */
#ifndef CLI_RUN_NESTING_H
#define CLI_RUN_NESTING_H

#include "job.h"
#include "options.h"

struct enclosing_hold {
    int64_t token; /* 0 if there is none */
    int64_t permits;
    zkl_mode mode;
    bool ending; /* its keeper is stopping the job */
    bool tied;   /* its keeper had room for another tie */
};

/* Returns the socket, or -1. */
int nesting_listen(void);

/* Answers whoever is waiting on the socket. Their connections become ties of the job. */
void nesting_answer(int listener, struct enclosing_hold hold, struct job *job);

/* Looks for an ancestor's hold on our path. If there is one, *tie keeps it for as long as it stays
 * open. Returns 0, or an exit status that it has reported. */
int nesting_find(const struct options *options, const zkl_config *config,
                 struct enclosing_hold *out, int *tie);

#endif
