#include "tree.h"

#include "duration.h"
#include "report.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool tree_is_visible(void)
{
    char self[16] = "";

    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

pid_t tree_parent_of(pid_t process)
{
    char path[32];
    char status[128] = "";

    snprintf(path, sizeof path, "/proc/%d/stat", process);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    ssize_t size = read(descriptor, status, sizeof status - 1);
    close(descriptor);

    /* "PID (NAME) S PARENT ...", where NAME may hold anything, a parenthesis too. */
    const char *name_end = size > 0 ? strrchr(status, ')') : NULL;
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static struct process_list list_all(void)
{
    struct process_list all = {0};
    size_t capacity = 0;
    DIR *directory = opendir("/proc");

    if (!directory)
        return all;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0)
            continue;
        if (all.count == capacity) {
            capacity = 2 * capacity + 256;
            all.items = allocated(reallocarray(all.items, capacity, sizeof *all.items));
        }
        all.items[all.count++] = (struct process){pid, tree_parent_of(pid)};
    }
    closedir(directory);
    return all;
}

static bool contains(const struct process_list *list, pid_t pid)
{
    for (size_t i = 0; list && i < list->count; i++) {
        if (list->items[i].pid == pid)
            return true;
    }
    return false;
}

/* Moves the children of `parent` behind the first `found` items, and returns the new number. */
static size_t gather_children(struct process_list *all, size_t found, pid_t parent,
                              const struct process_list *spared)
{
    for (size_t i = found; i < all->count; i++) {
        struct process process = all->items[i];
        if (process.parent == parent && !contains(spared, process.pid)) {
            all->items[i] = all->items[found];
            all->items[found++] = process;
        }
    }
    return found;
}

struct process_list tree_list(const struct process_list *spared)
{
    struct process_list all = list_all();
    size_t found = gather_children(&all, 0, getpid(), spared);

    for (size_t i = 0; i < found; i++)
        found = gather_children(&all, found, all.items[i].pid, spared);
    all.count = found;
    return all;
}

size_t tree_signal(int number, const struct process_list *spared)
{
    struct process_list tree = tree_list(spared);

    /* Parents first, or a shell would go on to its next command when its child dies. */
    for (size_t i = 0; i < tree.count; i++)
        kill(tree.items[i].pid, number);
    free(tree.items);
    return tree.count;
}

int tree_sweep_pause(int64_t killing_for)
{
    return (int)earlier(5 + killing_for / 8, 1000);
}
