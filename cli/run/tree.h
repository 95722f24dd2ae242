/* The processes below this one. As a subreaper it adopts their orphans, so that neither setsid()
 * nor a double fork takes a process out of the tree. */
#ifndef CLI_RUN_TREE_H
#define CLI_RUN_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    pid_t parent;
};

struct process_list {
    struct process *items;
    size_t count;
};

/* Whether /proc shows our own PID namespace. Another's numbers would name the wrong processes. */
bool tree_is_visible(void);

/* 0 if there is none to be seen. */
pid_t tree_parent_of(pid_t process);

/* Parents come before their children. Leaves out the processes in `spared`, which may be NULL, and
 * all below them. The caller frees the items. */
struct process_list tree_list(const struct process_list *spared);

/* Signals what tree_list() gives, and returns how many that was, zombies included. */
size_t tree_signal(int number, const struct process_list *spared);

/* A process may fork while its tree is being killed, so the killing is repeated. This is the pause
 * before the next sweep, which grows for what cannot be killed. */
int tree_sweep_pause(int64_t killing_for);

#endif
