/* Who we are to the server, whom we take it for, and who may touch what we create. */
#ifndef ZK_SECURITY_H
#define ZK_SECURITY_H

#include "core/fault.h"

#define MAX_ACL_ENTRIES 16

enum credential {
    CREDENTIAL_DIGEST, /* "user:password" */
    CREDENTIAL_SASL_MECHANISM,
    CREDENTIAL_SASL_USER,
    CREDENTIAL_SASL_PASSWORD,
    CREDENTIAL_TLS_CA,
    CREDENTIAL_TLS_CERTIFICATE,
    CREDENTIAL_TLS_KEY,
    CREDENTIAL_TLS_KEY_PASSWORD,
    CREDENTIAL_COUNT
};

struct acl_entry {
    char scheme[32];
    char id[256];
    int32_t permissions;
};

struct security {
    char *credentials[CREDENTIAL_COUNT]; /* owned; NULL where not given */
    struct acl_entry acl[MAX_ACL_ENTRIES];
    size_t acl_count;
    struct trust *trust; /* with TLS, once prepared; a copy has none */
};

/* These two return false for want of memory. Old values are wiped. */
bool security_set(struct security *security, enum credential which, const char *value);
bool security_copy(struct security *copy, const struct security *original);
void security_clear(struct security *security);

int security_add_acl(struct security *security, const char *entry, struct fault *fault);

/* Refuses settings that cannot work, and fills in the default ACL. */
int security_prepare(struct security *security, struct fault *fault);

#endif
