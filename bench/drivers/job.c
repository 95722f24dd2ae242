#include "job.h"

#include "../common.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const recipes[] = {"mutex",    "reentrant", "rwlock",  "semaphore",
                                      "election", "lockset",   "stripes", NULL};
static const char *const choices[] = {"any", "hot", "own", "new", NULL};
static const char *const interfaces[] = {"blocking", "release-async", "callbacks", "dispatch",
                                         NULL};

static int index_of(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    errx(EXIT_FAILURE, "unknown word '%s' in the job", word);
}

static void set_servers(struct job *job, char *list)
{
    for (job->server_count = 0; list; job->server_count++) {
        if (job->server_count == MAX_SERVERS)
            errx(EXIT_FAILURE, "more than %d servers", MAX_SERVERS);
        job->servers[job->server_count] = strsep(&list, ",");
    }
}

static int64_t *count_named(struct job *job, const char *name)
{
    static const char *const names[] = {"sessions",   "threads",      "keys",
                                        "permits",    "read_percent", "hold_us",
                                        "stagger_us", "duration_us",  NULL};
    int64_t *const counts[] = {&job->sessions,   &job->threads,      &job->keys,
                               &job->permits,    &job->read_percent, &job->hold_us,
                               &job->stagger_us, &job->duration_us};

    return counts[index_of(name, names)];
}

static void set_field(struct job *job, const char *name, char *value)
{
    if (!value)
        errx(EXIT_FAILURE, "'%s' needs a value", name);
    if (strcmp(name, "servers") == 0)
        set_servers(job, value);
    else if (strcmp(name, "root") == 0)
        job->root = value;
    else if (strcmp(name, "recipe") == 0)
        job->recipe = index_of(value, recipes);
    else if (strcmp(name, "choice") == 0)
        job->choice = index_of(value, choices);
    else if (strcmp(name, "interface") == 0)
        job->interface = index_of(value, interfaces);
    else if (strcmp(name, "queue_first") == 0)
        job->queue_first = parse_count(value) != 0;
    else
        *count_named(job, name) = parse_count(value);
}

struct job job_parse(char *line)
{
    struct job job = {.root = "/bench", .sessions = 1, .threads = 1, .keys = 1, .permits = 1};

    while (line) {
        char *value = strsep(&line, " \t\r\n");
        const char *name = strsep(&value, "=");

        if (*name)
            set_field(&job, name, value);
    }
    if (!job.server_count || !job.sessions || !job.threads || !job.keys || !job.permits)
        errx(EXIT_FAILURE, "a job needs servers, sessions, threads, keys and permits");
    return job;
}

void job_path(const struct job *job, int64_t key, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "%s/%" PRId64, job->root, key);
}

int job_members(const struct job *job)
{
    return job->recipe == LOCKSET ? 2 : 1;
}

int64_t job_member_key(const struct job *job, int64_t key, int member)
{
    return member == 0 ? key : (key + member) % job->keys;
}
