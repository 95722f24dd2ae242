#include "zk/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>

struct trust {
    const struct security *security;
    SSL_CTX *context;
};

/* The first error in OpenSSL's queue is the cause, and the others are its consequences. */
static const char *cause_of(unsigned long error)
{
    const char *cause = ERR_SYSTEM_ERROR(error) ? strerrordesc_np(ERR_GET_REASON(error))
                                                : ERR_reason_error_string(error);
    return cause ? cause : "unknown error";
}

static int unusable(struct fault *fault, const char *what, const char *file)
{
    return fault_set(fault, ZKL_EINVAL, "cannot use the TLS %s " PATH_FORMAT ": %s", what, file,
                     cause_of(ERR_peek_error()));
}

struct password_request {
    const char *password;
    bool asked;
};

/* Without this, OpenSSL would ask at the program's terminal. */
static int give_password(char *buffer, int size, int encrypting, void *arg)
{
    (void)encrypting;
    struct password_request *request = arg;
    request->asked = true;
    if (!request->password || strlen(request->password) > (size_t)size)
        return -1;
    int length = (int)strlen(request->password);
    memcpy(buffer, request->password, length);
    return length;
}

static int load_key(SSL_CTX *context, char *const *given, struct fault *fault)
{
    struct password_request request = {.password = given[CREDENTIAL_TLS_KEY_PASSWORD]};
    SSL_CTX_set_default_passwd_cb(context, give_password);
    SSL_CTX_set_default_passwd_cb_userdata(context, &request);
    bool loaded =
        SSL_CTX_use_PrivateKey_file(context, given[CREDENTIAL_TLS_KEY], SSL_FILETYPE_PEM) == 1;
    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);

    if (loaded)
        return ZKL_OK;
    if (!request.asked)
        return unusable(fault, "key", given[CREDENTIAL_TLS_KEY]);
    return fault_set(fault, ZKL_EINVAL, "the password of the TLS key " PATH_FORMAT " is %s",
                     given[CREDENTIAL_TLS_KEY], request.password ? "wrong" : "missing");
}

static int load_identity(SSL_CTX *context, char *const *given, struct fault *fault)
{
    /* In this order a key that does not match is no error yet, and so cannot pass for a wrong
     * password. */
    if (load_key(context, given, fault) != ZKL_OK)
        return fault->code;
    if (SSL_CTX_use_certificate_chain_file(context, given[CREDENTIAL_TLS_CERTIFICATE]) != 1)
        return unusable(fault, "certificate", given[CREDENTIAL_TLS_CERTIFICATE]);
    if (SSL_CTX_check_private_key(context) != 1)
        return fault_set(fault, ZKL_EINVAL,
                         "the TLS key " PATH_FORMAT " does not match the certificate",
                         given[CREDENTIAL_TLS_KEY]);
    return ZKL_OK;
}

static int configure(SSL_CTX *context, char *const *given, struct fault *fault)
{
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);

    /* So that the file may hold an intermediate CA, and narrow the trust to that one. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    if (SSL_CTX_load_verify_file(context, given[CREDENTIAL_TLS_CA]) != 1)
        return unusable(fault, "CA file", given[CREDENTIAL_TLS_CA]);

    return given[CREDENTIAL_TLS_CERTIFICATE] ? load_identity(context, given, fault) : ZKL_OK;
}

/* A failure leaves `trust` as it was. */
static int read_files(struct trust *trust, struct fault *fault)
{
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    int result =
        context ? configure(context, trust->security->credentials, fault) : fault_no_memory(fault);
    ERR_clear_error();
    SSL_CTX_free(result == ZKL_OK ? trust->context : context);
    if (result == ZKL_OK)
        trust->context = context;
    return result;
}

int trust_new(const struct security *security, struct trust **out, struct fault *fault)
{
    /* Otherwise exit() frees OpenSSL's tables under the threads of a client that is still open. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);

    struct trust *trust = malloc(sizeof *trust);
    if (!trust)
        return fault_no_memory(fault);
    *trust = (struct trust){.security = security};
    if (read_files(trust, fault) != ZKL_OK) {
        free(trust);
        return fault->code;
    }
    *out = trust;
    return ZKL_OK;
}

void trust_free(struct trust *trust)
{
    if (trust)
        SSL_CTX_free(trust->context);
    free(trust);
}

static bool expect_host(SSL *session, const char *host)
{
    /* Certificates know neither the zone of an IPv6 address nor the root's dot. */
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, "%"), host);
    size_t length = strlen(name);
    if (length > 1 && name[length - 1] == '.')
        name[length - 1] = '\0';

    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name) == 1)
        return true;
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return length > 0 && SSL_set1_host(session, name) == 1 &&
           SSL_set_tlsext_host_name(session, name) == 1;
}

BIO *tls_stream(struct trust *trust, const char *host, int socket)
{
    /* Certificates are renewed while programs run. Files that are half replaced, or out of reach
     * since the program gave up its privileges, must not cost a hold. */
    struct fault ignored;
    read_files(trust, &ignored);

    const int as_client = 1;
    BIO *stream = BIO_new_ssl(trust->context, as_client);
    SSL *session = NULL;
    if (stream && BIO_get_ssl(stream, &session) == 1 && SSL_set_fd(session, socket) == 1 &&
        expect_host(session, host))
        return stream;
    BIO_free(stream);
    return NULL;
}

/* A server that is going down sends alerts too, but those are no verdict on us. */
static bool is_refusal(unsigned long error)
{
    int alert = ERR_GET_REASON(error) - SSL_AD_REASON_OFFSET;
    return ERR_GET_LIB(error) == ERR_LIB_SSL && alert > 0 && alert <= UINT8_MAX &&
           alert != SSL_AD_INTERNAL_ERROR && alert != SSL_AD_USER_CANCELLED;
}

int tls_explain(BIO *stream, struct fault *fault)
{
    int system_error = errno;
    unsigned long error = ERR_peek_error();
    SSL *session = NULL;
    BIO_get_ssl(stream, &session);

    long verdict = SSL_get_verify_result(session);
    if (verdict != X509_V_OK)
        return fault_set(fault, ZKL_EAUTH, "the server's TLS certificate is not trusted: %s",
                         X509_verify_cert_error_string(verdict));
    if (is_refusal(error))
        return fault_set(fault, ZKL_EAUTH,
                         "the server refused the client certificate or the TLS settings: %s",
                         cause_of(error));
    if (BIO_number_written(SSL_get_wbio(session)) == 0)
        return fault_set(fault, ZKL_EUNAVAILABLE, "%s", strerrordesc_np(system_error));
    if (!SSL_get0_peer_certificate(session))
        return fault_set(fault, ZKL_EUNAVAILABLE,
                         "the TLS handshake broke off; is this the server's secureClientPort?");
    return fault_set(fault, ZKL_EUNAVAILABLE, "the server closed the connection");
}
