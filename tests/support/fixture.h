/* What every test starts with: a server, a path of its own, and things that free themselves. */
#ifndef SUPPORT_FIXTURE_H
#define SUPPORT_FIXTURE_H

#include "test.h"

/* The shortest session that a server with the stock tick allows, for tests that sit one out. */
#define SHORT_SESSION_MS 4000

/* For a hold that must outlast its first lease, even if the machine stalls for a few seconds. */
#define MEDIUM_SESSION_MS 8000

/* The library's default: no test runs into it by accident. */
#define LONG_SESSION_MS 30000

/* A connect timeout for tests that sit one out. */
#define SHORT_TIMEOUT_MS 1000

/* For an acquire that must find its place in the queue before it times out. */
#define TIMED_WAIT_MS 5000

void fixture_set_up(void);

/* Fails if a node or a watch outlives the holds, or a thread or a descriptor the clients. */
void fixture_tear_down(void);

/* The connect string, or NULL if the environment names none. */
const char *servers(void);

/* No other test uses anything below this path, which does not exist at first. */
const char *root_path(void);
const char *main_path(void);

/* Zeroed memory and formatted text that last until the test is over. */
void *scratch(size_t size);
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);
char *repeat(char character, size_t count);

/* Runs `action` when the test is over, latest first, unless undo() runs it sooner. */
void defer(void (*action)(void *object), void *object);
void undo(void *object);

/* Has a connect timeout that outlasts any delay on a busy machine. */
zkl_config *new_config(int64_t session_ms);

/* These consume `config`. The client is closed by undo() or when the test is over. */
zkl_client *open_client(const char *connect_string, zkl_config *config);
zkl_client *connect_client(const char *connect_string, zkl_config *config);

/* Connected straight to the servers, with a long session. */
zkl_client *new_client(void);

/* Not yet connected, with a connect timeout of SHORT_TIMEOUT_MS. */
zkl_client *hasty_client(const char *connect_string);

/* Frees `lock` by undo() or when the test is over. */
zkl_lock *own_lock(zkl_lock *lock);

#endif
