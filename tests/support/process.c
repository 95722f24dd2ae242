#include "process.h"

#include "test.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The sanitizers replace malloc, and keep its books themselves. */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

pthread_t start_thread(void *(*run)(void *arg), void *arg)
{
    pthread_t thread;

    ck_assert_int_eq(pthread_create(&thread, NULL, run, arg), 0);
    return thread;
}

void join_thread(pthread_t thread)
{
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
}

pid_t start_process(void (*run)(void *arg), void *arg)
{
    pid_t child = fork();

    ck_assert_int_ge(child, 0);
    if (child == 0) {
        run(arg);
        _exit(EXIT_SUCCESS);
    }
    return child;
}

pid_t start_program(const char *const *command, int output)
{
    posix_spawn_file_actions_t actions;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    ck_assert_int_eq(posix_spawn(&child, command[0], &actions, NULL, (char **)command, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

/* A child that failed an assertion has told Check why, and a second message would replace it. */
void join_process(pid_t child)
{
    int status;

    if (waitpid(child, &status, 0) != child || WIFSIGNALED(status))
        ck_abort_msg("a child process crashed");
    if (status != 0)
        _exit(EXIT_FAILURE);
}

void kill_process(pid_t child)
{
    ck_assert_int_eq(kill(child, SIGKILL), 0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
}

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    ck_assert_ptr_ne(memory, MAP_FAILED);
    return memory;
}

static size_t visit_numbers(const char *path, void (*visit)(int number, void *arg), void *arg)
{
    DIR *directory = opendir(path);
    size_t count = 0;

    ck_assert_ptr_nonnull(directory);
    for (struct dirent *entry; (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        if (visit)
            visit((int)strtol(entry->d_name, NULL, 10), arg);
        count++;
    }
    closedir(directory);
    return count;
}

size_t visit_threads(void (*visit)(int id, void *arg), void *arg)
{
    return visit_numbers("/proc/self/task", visit, arg);
}

size_t visit_descriptors(void (*visit)(int descriptor, void *arg), void *arg)
{
    return visit_numbers("/proc/self/fd", visit, arg);
}

size_t count_threads(void)
{
    return visit_threads(NULL, NULL);
}

size_t count_descriptors(void)
{
    return visit_descriptors(NULL, NULL);
}

bool is_sanitized(void)
{
    return __sanitizer_get_current_allocated_bytes != NULL;
}

size_t heap_bytes(void)
{
    if (is_sanitized())
        return __sanitizer_get_current_allocated_bytes();

    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}
