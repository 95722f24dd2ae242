/* zookeeper.h shows its SASL calls only with this. */
#define HAVE_CYRUS_SASL_H

#include "zk/login.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>

/* The name under which every ZooKeeper server answers to DIGEST-MD5. */
#define DIGEST_HOST "zk-sasl-md5"

#define CALLBACK(function) ((int (*)(void))(void (*)(void))(function))

struct login {
    const struct security *security;
    zoo_sasl_params_t parameters;
    sasl_callback_t callbacks[6];
    sasl_secret_t *secret;
    char complaint[200]; /* Cyrus's first; written once, by libzookeeper's thread */
    atomic_bool complained;
};

/* Setting Cyrus up -----------------------------------------------------------------------------*/

static void *new_mutex(void)
{
    pthread_mutex_t *mutex = malloc(sizeof(pthread_mutex_t));
    if (mutex)
        pthread_mutex_init(mutex, NULL);
    return mutex;
}

static int lock_mutex(void *mutex)
{
    return pthread_mutex_lock(mutex);
}

static int unlock_mutex(void *mutex)
{
    return pthread_mutex_unlock(mutex);
}

/* Cyrus keeps a cache for all connections, and guards it only if it is given mutexes. Neither call
 * changes anything in a program that has set Cyrus up itself. */
static void start_cyrus(void)
{
    sasl_set_mutex(new_mutex, lock_mutex, unlock_mutex, free);
    sasl_client_init(NULL);
}

static bool uses_kerberos(const struct security *security)
{
    return strcasecmp(security->credentials[CREDENTIAL_SASL_MECHANISM], "GSSAPI") == 0;
}

static bool is_installed(const char *mechanism)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_cyrus);
    for (const char **each = sasl_global_listmech(); each && *each; each++)
        if (strcasecmp(*each, mechanism) == 0)
            return true;
    return false;
}

int login_check(const struct security *security, struct fault *fault)
{
    char *const *given = security->credentials;
    const char *mechanism = given[CREDENTIAL_SASL_MECHANISM];

    /* Some of the others would hand the password to a server that cannot even use it. */
    bool kerberos = uses_kerberos(security);
    if (!kerberos && strcasecmp(mechanism, "DIGEST-MD5") != 0)
        return fault_set(fault, ZKL_EINVAL,
                         "ZooKeeper's SASL mechanisms are DIGEST-MD5 and GSSAPI");
    if (!kerberos && !(given[CREDENTIAL_SASL_USER] && given[CREDENTIAL_SASL_PASSWORD]))
        return fault_set(fault, ZKL_EINVAL, "SASL with DIGEST-MD5 needs a user and a password");
    if (!is_installed(mechanism))
        return fault_set(fault, ZKL_ENOTSUP,
                         "Cyrus SASL has no plug-in for %s: install the package libsasl2-modules%s",
                         mechanism, kerberos ? "-gssapi-mit" : "");
    return ZKL_OK;
}

/* Answering its questions ----------------------------------------------------------------------*/

/* The identity to act as is left empty, which means the one that logs in. */
static int give_name(void *arg, int question, const char **name, unsigned *length)
{
    const char *user = ((struct login *)arg)->security->credentials[CREDENTIAL_SASL_USER];
    *name = question == SASL_CB_AUTHNAME && user ? user : "";
    if (length)
        *length = strlen(*name);
    return SASL_OK;
}

static int give_realm(void *arg, int question, const char **offered, const char **realm)
{
    (void)arg;
    (void)question;
    *realm = offered ? offered[0] : NULL;
    return SASL_OK;
}

static int give_password(sasl_conn_t *connection, void *arg, int question, sasl_secret_t **secret)
{
    (void)connection;
    (void)question;
    *secret = ((struct login *)arg)->secret;
    return SASL_OK;
}

/* Without this, Cyrus writes to syslog. */
static int take_complaint(void *arg, int level, const char *message)
{
    struct login *login = arg;
    if (level <= SASL_LOG_FAIL && !login->complained) {
        snprintf(login->complaint, sizeof login->complaint, "%s", message);
        login->complained = true;
    }
    return SASL_OK;
}

struct login *login_new(const struct link_plan *plan)
{
    char *const *given = plan->security->credentials;
    bool kerberos = uses_kerberos(plan->security);
    const char *password = kerberos ? "" : given[CREDENTIAL_SASL_PASSWORD];
    size_t length = strlen(password);
    struct login *login = malloc(sizeof *login);
    sasl_secret_t *secret = malloc(sizeof *secret + length);
    if (!login || !secret) {
        free(login);
        free(secret);
        return NULL;
    }
    secret->len = length;
    memcpy(secret->data, password, length + 1);

    *login = (struct login){
        .security = plan->security,
        .secret = secret,
        .parameters = {.service = "zookeeper",
                       .host = kerberos ? plan->host : DIGEST_HOST,
                       .mechlist = given[CREDENTIAL_SASL_MECHANISM],
                       .callbacks = login->callbacks},
        .callbacks = {{SASL_CB_USER, CALLBACK(give_name), login},
                      {SASL_CB_AUTHNAME, CALLBACK(give_name), login},
                      {SASL_CB_GETREALM, CALLBACK(give_realm), login},
                      {SASL_CB_PASS, CALLBACK(give_password), login},
                      {SASL_CB_LOG, CALLBACK(take_complaint), login},
                      {SASL_CB_LIST_END, NULL, NULL}},
    };
    return login;
}

zhandle_t *login_init_handle(const char *address, watcher_fn watcher, int timeout_ms,
                             const clientid_t *session, void *context, int flags,
                             log_callback_fn log, struct login *login)
{
    return zookeeper_init_sasl(address, watcher, timeout_ms, session, context, flags, log,
                               &login->parameters);
}

int login_explain(struct login *login, struct fault *fault)
{
    const char *guess =
        uses_kerberos(login->security)
            ? "check the ticket, and that the server uses Kerberos"
            : "check the user and the password, and that the server uses DIGEST-MD5";
    return fault_set(fault, ZKL_EAUTH, "SASL authentication failed: %s",
                     login->complained ? login->complaint : guess);
}

void login_free(struct login *login)
{
    if (!login)
        return;
    explicit_bzero(login->secret->data, login->secret->len);
    free(login->secret);
    free(login);
}
