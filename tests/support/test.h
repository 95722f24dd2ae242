/* Declares tests against a real server, and waits for what they expect.
 *
 * Each test is a Check case in a process of its own. It fails if it prints anything, and ends with
 * the check for leftovers in fixture.c. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <zklock.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct kind;

struct test {
    const char *name;
    const char *file;
    void (*run)(const struct kind *kind);
    unsigned kinds;        /* runs once for each of these; with none, once for the mutex */
    bool heavy;            /* keeps a core busy, so few of these run at once */
    unsigned seconds;      /* the time allowed, if more than the usual */
    const char *setting;   /* NAME=value, which must be in the environment as the program starts */
    const char *must_fail; /* passes only by failing with this text: a test of a checker */
};

void enrol(const struct test *test);

/* TEST(name, options...) { body } where the body sees `kind`. */
#define TEST(...) DEFINE_TEST(__VA_ARGS__, .file = __FILE__)
#define DEFINE_TEST(function, ...)                                                                 \
    static void function(const struct kind *kind);                                                 \
    __attribute__((constructor)) static void enrol_##function(void)                                \
    {                                                                                              \
        static const struct test test = {.name = #function, .run = function, __VA_ARGS__};         \
        enrol(&test);                                                                              \
    }                                                                                              \
    static void function(const struct kind *kind __attribute__((unused)))

/* The full name of the running test, which selects it on the command line. */
const char *test_name(void);

/* Writes a line for the person who runs the tests, past the check on output. */
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);

/* Whether ZKLOCK_TEST_TRACE asks for the library's log and the proxy's frames. */
bool tracing(void);

/* Far longer than anything takes on a busy machine. Only a failing test waits this long. */
#define PATIENCE_MS 30000

/* Long enough for something wrong to happen, where a test expects that nothing does. */
#define A_WHILE_MS 300

/* Longer than the library waits before it watches or marks its own node. */
#define SETTLING_MS 400

int64_t now_ms(void);
void sleep_ms(int64_t duration);

/* Pauses between two looks at a condition, and says whether to look again. */
bool keep_waiting(int64_t since_ms);

#define AWAIT(condition)                                                                           \
    for (int64_t awaited_since = now_ms(); !(condition);)                                          \
    ck_assert_msg(keep_waiting(awaited_since), "never came true: %s", #condition)

void expect_result(int result, int expected, const char *call, const char *file, int line);
void expect_text(const char *text, const char *part, const char *file, int line);

#define EXPECT(call, expected) expect_result(call, expected, #call, __FILE__, __LINE__)
#define OK(call) EXPECT(call, ZKL_OK)
#define EXPECT_TEXT(text, part) expect_text(text, part, __FILE__, __LINE__)

/* A repeatable number below `bound`. */
unsigned draw(uint64_t *state, unsigned bound);

#endif
