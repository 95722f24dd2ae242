/* Whom a TLS connection trusts, who it says we are, and why it failed. */
#ifndef ZK_TLS_H
#define ZK_TLS_H

#include "zk/security.h"

struct bio_st; /* OpenSSL's BIO */

/* Reads the TLS files of `security`, which must outlive *out. The CA file is all that it trusts. */
int trust_new(const struct security *security, struct trust **out, struct fault *fault);
void trust_free(struct trust *trust);

/* A stream over `socket` that carries nothing until the server has proved to be `host`, a name or
 * an address. NULL if memory is short. One thread at a time. */
struct bio_st *tls_stream(struct trust *trust, const char *host, int socket);

/* Call on the thread that saw `stream` fail before its first byte. ZKL_EAUTH means that one side
 * has refused the other, and ZKL_EUNAVAILABLE that another try may do. */
int tls_explain(struct bio_st *stream, struct fault *fault);

#endif
