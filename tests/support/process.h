/* Starts threads and processes, and measures what this process uses. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

pthread_t start_thread(void *(*run)(void *arg), void *arg);
void join_thread(pthread_t thread);

/* Runs `run` in a child, where assertions work as usual. */
pid_t start_process(void (*run)(void *arg), void *arg);

/* Runs a program with `output` as its standard output. */
pid_t start_program(const char *const *command, int output);

/* Fails unless the child succeeds. */
void join_process(pid_t child);
void kill_process(pid_t child);

/* Zeroed memory that later children share. */
void *shared_memory(size_t size);

/* Calls `visit`, if given, with each number in a directory of /proc, and counts them. */
size_t visit_threads(void (*visit)(int id, void *arg), void *arg);
size_t visit_descriptors(void (*visit)(int descriptor, void *arg), void *arg);

size_t count_threads(void);
size_t count_descriptors(void);
size_t heap_bytes(void);

/* Whether AddressSanitizer or ThreadSanitizer is built in. */
bool is_sanitized(void);

#endif
