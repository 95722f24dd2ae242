#include "api/config.h"

#include "runtime/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOUR_MS INT64_C(3600000)

/* For each of a credential's parts; far more would not fit in a packet. */
#define LONGEST_CREDENTIAL 4096

const zkl_config default_config = {.session_timeout = 30 * SECOND, .connect_timeout = 10 * SECOND};

int zkl_config_new(zkl_config **out)
{
    if (!out)
        return error_invalid("`out` is NULL");
    *out = malloc(sizeof **out);
    if (!*out)
        return error_no_memory();
    **out = default_config;
    return ZKL_OK;
}

void zkl_config_free(zkl_config *config)
{
    if (config)
        security_clear(&config->security);
    free(config);
}

static int no_config(void)
{
    return error_invalid("the configuration is NULL");
}

int zkl_config_set_session_timeout(zkl_config *config, int64_t timeout_ms)
{
    if (!config)
        return no_config();
    if (timeout_ms < 100 || timeout_ms > HOUR_MS)
        return fault_set(thread_fault(), ZKL_EINVAL,
                         "the session timeout must be from 100 ms to 1 h, not %" PRId64 " ms",
                         timeout_ms);
    config->session_timeout = milliseconds(timeout_ms);
    return ZKL_OK;
}

int zkl_config_set_connect_timeout(zkl_config *config, int64_t timeout_ms)
{
    if (!config)
        return no_config();
    if (timeout_ms <= 0)
        return fault_set(thread_fault(), ZKL_EINVAL,
                         "the connect timeout must be positive, not %" PRId64 " ms", timeout_ms);
    config->connect_timeout = milliseconds(timeout_ms);
    return ZKL_OK;
}

static bool is_given(const char *part)
{
    return part && part[0] != '\0';
}

/* Sets `count` credentials from `first` on: all, or on an error none. */
static int set_credentials(zkl_config *config, enum credential first, const char *const *values,
                           size_t count)
{
    struct security changed;
    if (!config)
        return no_config();
    bool stored = security_copy(&changed, &config->security);
    for (size_t i = 0; stored && i < count; i++)
        stored = security_set(&changed, first + (enum credential)i, values[i]);
    security_clear(stored ? &config->security : &changed);
    if (!stored)
        return error_no_memory();
    config->security = changed;
    return ZKL_OK;
}

static int check_lengths(const char *user, const char *password)
{
    if ((!user || strlen(user) <= LONGEST_CREDENTIAL) &&
        (!password || strlen(password) <= LONGEST_CREDENTIAL))
        return ZKL_OK;
    return fault_set(thread_fault(), ZKL_ELIMIT, "a user or a password may have %d bytes",
                     LONGEST_CREDENTIAL);
}

int zkl_config_set_digest(zkl_config *config, const char *user, const char *password)
{
    if (!is_given(user) || !is_given(password) || strchr(user, ':'))
        return error_invalid("digest credentials need a user without a colon, and a password");
    int result = check_lengths(user, password);
    if (result != ZKL_OK)
        return result;
    char digest[2 * LONGEST_CREDENTIAL + 2];
    (void)snprintf(digest, sizeof digest, "%s:%s", user, password);
    result = set_credentials(config, CREDENTIAL_DIGEST, (const char *[]){digest}, 1);
    explicit_bzero(digest, sizeof digest);
    return result;
}

int zkl_config_set_sasl(zkl_config *config, const char *mechanism, const char *user,
                        const char *password)
{
    if (!is_given(mechanism))
        return error_invalid("SASL needs a mechanism, such as DIGEST-MD5");
    int result = check_lengths(user, password);
    if (result != ZKL_OK)
        return result;
    return set_credentials(config, CREDENTIAL_SASL_MECHANISM,
                           (const char *[]){mechanism, user, password}, 3);
}

int zkl_config_set_tls(zkl_config *config, const char *ca_file, const char *certificate_file,
                       const char *key_file, const char *key_password)
{
    if (!is_given(ca_file) || is_given(certificate_file) != is_given(key_file))
        return error_invalid("TLS needs a CA file, and a client certificate needs its key");
    if (!is_given(certificate_file))
        certificate_file = key_file = NULL;
    return set_credentials(config, CREDENTIAL_TLS_CA,
                           (const char *[]){ca_file, certificate_file, key_file, key_password}, 4);
}

int zkl_config_add_acl(zkl_config *config, const char *entry)
{
    return config ? security_add_acl(&config->security, entry ? entry : "", thread_fault())
                  : no_config();
}

void zkl_config_use_dispatch(zkl_config *config)
{
    if (config)
        config->dispatched = true;
}

void zkl_config_on_session(zkl_config *config, zkl_session_fn *fn, void *arg)
{
    if (!config)
        return;
    config->on_session = fn;
    config->session_argument = arg;
}

void zkl_config_on_log(zkl_config *config, zkl_log_level level, zkl_log_fn *fn, void *arg)
{
    if (!config)
        return;
    config->log_level = level;
    config->on_log = fn;
    config->log_argument = arg;
}
