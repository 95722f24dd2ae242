/* Runs the tests whose names contain one of the arguments, or all of them. Most of a test's time
 * goes in waiting for a session to end, so many run at once, each under a Check runner of its own.
 */
#include "fixture.h"
#include "kinds.h"

#include <err.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ONE_JOB "--job"

enum {
    MAX_JOBS = 2048,
    DEFAULT_WIDTH = 64,
    BUSY_WIDTH = 12,
    HEAVY_WIDTH = 2,
    DEFAULT_SECONDS = 300
};

/* Present only under a sanitizer. */
__attribute__((weak)) void __sanitizer_set_report_path(const char *path);

struct job {
    const struct test *test;
    const struct kind *kind;
    char name[160];
    enum { WAITING, RUNNING, OVER } state;
    pid_t worker;
};

static struct job jobs[MAX_JOBS];
static size_t job_count;
static const struct job *current;
static int64_t started_ms;
static int report_descriptor;

/* Names it "folder/file/test", and then "/kind" if there is a choice. */
static void add_job(const struct test *test, const struct kind *kind)
{
    const char *file = strrchr(test->file, '/');

    if (job_count == MAX_JOBS)
        errx(EXIT_FAILURE, "there are more than %d tests", MAX_JOBS);
    while (file > test->file && file[-1] != '/')
        file--;

    struct job *job = &jobs[job_count++];

    *job = (struct job){.test = test, .kind = kind};
    snprintf(job->name, sizeof job->name, "%.*s/%s%s%s", (int)strcspn(file, "."), file, test->name,
             test->kinds ? "/" : "", test->kinds ? kind->name : "");
}

void enrol(const struct test *test)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (kind->flag & (test->kinds ? test->kinds : MUTEX))
            add_job(test, kind);
}

const char *test_name(void)
{
    return current->name;
}

void report(const char *format, ...)
{
    char line[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dprintf(report_descriptor, "%s\n", line);
}

START_TEST(run_current)
{
    fixture_set_up();
    current->test->run(current->kind);
    fixture_tear_down();
}
END_TEST

static SRunner *make_runner(const struct job *job)
{
    Suite *suite = suite_create(job->test->file);
    TCase *test_case = tcase_create(job->name);

    tcase_set_timeout(test_case, job->test->seconds ? job->test->seconds : DEFAULT_SECONDS);
    tcase_add_test(test_case, run_current);
    suite_add_tcase(suite, test_case);
    return srunner_create(suite);
}

static bool judge(const struct job *job, TestResult *result, const char *output)
{
    const char *must_fail = job->test->must_fail;
    const char *message = tr_msg(result);
    bool passed = tr_rtype(result) == CK_PASS;

    if (passed && *output) {
        passed = false;
        message = "something was printed";
    }
    if (must_fail)
        passed = !passed && strstr(message, must_fail);
    dprintf(report_descriptor, "%s %s (%.1f s)\n", passed ? "ok  " : "FAIL", job->name,
            (double)(now_ms() - started_ms) / 1000);
    if (!passed)
        dprintf(report_descriptor, "     %s:%d: %s\n%s", tr_lfile(result), tr_lno(result), message,
                output);
    return passed;
}

static bool work(const struct job *job)
{
    static char output[1 << 15];
    static SRunner *runner; /* static, so that LeakSanitizer finds it in Check's child */
    int capture = memfd_create("output", MFD_CLOEXEC);

    if (capture < 0 || dup2(capture, STDOUT_FILENO) < 0 || dup2(capture, STDERR_FILENO) < 0)
        err(EXIT_FAILURE, "cannot capture the output");
    if (__sanitizer_set_report_path)
        __sanitizer_set_report_path("stderr"); /* so that a report comes with its test's name */
    current = job;
    started_ms = now_ms();
    runner = make_runner(job);
    srunner_run_all(runner, CK_SILENT);
    return pread(capture, output, sizeof output - 1, 0) >= 0 &&
           judge(job, srunner_results(runner)[0], output);
}

static void start_again_for(struct job *job)
{
    putenv((char *)job->test->setting);
    execl("/proc/self/exe", "suite", ONE_JOB, job->name, NULL);
    err(EXIT_FAILURE, "cannot start again");
}

__attribute__((noreturn)) static void work_on(const char *name)
{
    for (struct job *job = jobs; job < jobs + job_count; job++)
        if (strcmp(job->name, name) == 0)
            _exit(work(job) ? EXIT_SUCCESS : EXIT_FAILURE);
    abort();
}

static void start(struct job *job)
{
    job->state = RUNNING;
    job->worker = fork();
    if (job->worker < 0)
        err(EXIT_FAILURE, "fork");
    if (job->worker == 0 && job->test->setting)
        start_again_for(job);
    if (job->worker == 0)
        work_on(job->name);
}

static size_t running(bool only_heavy)
{
    size_t count = 0;

    for (size_t i = 0; i < job_count; i++)
        count += jobs[i].state == RUNNING && (jobs[i].test->heavy || !only_heavy);
    return count;
}

static struct job *first_waiting(bool heavy)
{
    for (size_t i = 0; i < job_count; i++)
        if (jobs[i].state == WAITING && jobs[i].test->heavy == heavy)
            return &jobs[i];
    return NULL;
}

static struct job *next_job(void)
{
    struct job *heavy = running(true) < HEAVY_WIDTH ? first_waiting(true) : NULL;

    return heavy ? heavy : first_waiting(false);
}

/* Returns the number of failures among the jobs that have ended. */
static unsigned reap(void)
{
    unsigned failures = 0;
    int status;

    for (pid_t worker; (worker = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (size_t i = 0; i < job_count; i++)
            if (jobs[i].state == RUNNING && jobs[i].worker == worker)
                jobs[i].state = OVER;
        failures += status != 0;
    }
    return failures;
}

/* More tests would then only starve the server. The fourth field of /proc/loadavg begins with the
 * number of threads that want a processor right now. */
static bool is_machine_busy(void)
{
    FILE *file = fopen("/proc/loadavg", "re");
    char runnable[16] = "";

    if (!file || fscanf(file, "%*s %*s %*s %15s", runnable) != 1)
        err(EXIT_FAILURE, "/proc/loadavg");
    fclose(file);
    return strtol(runnable, NULL, 10) > 3 * sysconf(_SC_NPROCESSORS_ONLN);
}

static bool has_room(size_t width)
{
    return running(false) < width && (running(false) < BUSY_WIDTH || !is_machine_busy());
}

static void select_jobs(char **patterns)
{
    size_t kept = 0;

    for (size_t i = 0; i < job_count; i++) {
        bool wanted = !*patterns;

        for (char **pattern = patterns; *pattern; pattern++)
            wanted |= strstr(jobs[i].name, *pattern) != NULL;
        if (wanted)
            jobs[kept++] = jobs[i];
    }
    job_count = kept;
}

static void restart_beside_a_server(int argc, char **argv)
{
    char *command[argc + 4];

    command[0] = SCRIPTS "/with-zookeeper";
    command[1] = "--tick";
    command[2] = "200";
    memcpy(command + 3, argv, (argc + 1) * sizeof *argv);
    execv(command[0], command);
    err(EXIT_FAILURE, "%s", command[0]);
}

int main(int argc, char **argv)
{
    const char *setting = getenv("ZKLOCK_TEST_JOBS");
    size_t width = setting ? strtoul(setting, NULL, 10) : DEFAULT_WIDTH;
    int64_t began = now_ms();
    unsigned failures = 0;

    report_descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (argc == 3 && strcmp(argv[1], ONE_JOB) == 0)
        work_on(argv[2]);
    select_jobs(argv + 1);
    if (job_count == 0)
        errx(EXIT_FAILURE, "no test has such a name");
    if (width == 0)
        errx(EXIT_FAILURE, "ZKLOCK_TEST_JOBS must be a positive number");
    if (!servers())
        restart_beside_a_server(argc, argv);
    while (next_job() || running(false)) {
        if (next_job() && has_room(width))
            start(next_job());
        sleep_ms(5);
        failures += reap();
    }
    report("%zu tests, %u failed, %.1f s", job_count, failures, (double)(now_ms() - began) / 1000);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
