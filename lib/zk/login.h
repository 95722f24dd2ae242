/* What Cyrus SASL needs to log in on one connection. */
#ifndef ZK_LOGIN_H
#define ZK_LOGIN_H

#include "zk/client_api.h"
#include "zk/link.h"

struct login;

/* Whether ZooKeeper knows the mechanism, and its plug-in is installed. */
int login_check(const struct security *security, struct fault *fault);

/* Borrows the plan. NULL if memory is short. */
struct login *login_new(const struct link_plan *plan);

/* zookeeper_init2(), for a handle that logs in. The login must outlive it. */
zhandle_t *login_init_handle(const char *address, watcher_fn watcher, int timeout_ms,
                             const clientid_t *session, void *context, int flags,
                             log_callback_fn log, struct login *login);

/* Once the handle's state says that the login has failed. Returns ZKL_EAUTH. */
int login_explain(struct login *login, struct fault *fault);

void login_free(struct login *login);

#endif
