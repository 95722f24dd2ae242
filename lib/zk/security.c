#include "zk/security.h"

#include "zk/transport.h"

#include <stdlib.h>
#include <string.h>

static void wipe(char *secret)
{
    if (secret)
        explicit_bzero(secret, strlen(secret));
    free(secret);
}

bool security_set(struct security *security, enum credential which, const char *value)
{
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy)
        return false;
    wipe(security->credentials[which]);
    security->credentials[which] = copy;
    return true;
}

bool security_copy(struct security *copy, const struct security *original)
{
    *copy = *original;
    copy->trust = NULL;
    memset(copy->credentials, 0, sizeof copy->credentials);
    for (enum credential which = 0; which < CREDENTIAL_COUNT; which++) {
        if (!security_set(copy, which, original->credentials[which]))
            return false;
    }
    return true;
}

void security_clear(struct security *security)
{
    transport_forget(security);
    for (enum credential which = 0; which < CREDENTIAL_COUNT; which++)
        security_set(security, which, NULL);
}

/* Returns 0 if a letter is unknown. */
static int32_t parse_permissions(struct bytes letters)
{
    static const char by_bit[] = "rwcda";
    int32_t permissions = 0;
    for (size_t i = 0; i < letters.size; i++) {
        const char *letter = strchr(by_bit, letters.start[i]);
        if (!letter)
            return 0;
        permissions |= 1 << (letter - by_bit);
    }
    return permissions;
}

int security_add_acl(struct security *security, const char *entry, struct fault *fault)
{
    if (security->acl_count == MAX_ACL_ENTRIES)
        return fault_set(fault, ZKL_ELIMIT, "an ACL may have %d entries", MAX_ACL_ENTRIES);
    struct bytes id = text_trim(text_of(entry));
    struct bytes scheme = text_take_until(&id, ':');
    const char *colon = memrchr(id.start, ':', id.size);
    struct acl_entry parsed = {.permissions = 0};
    if (colon) {
        parsed.permissions = parse_permissions(text_trim(text_of(colon + 1)));
        id.size = (size_t)(colon - id.start);
    }

    /* The entry is not quoted, since a digest in it is as good as a password to some. */
    if (scheme.size == 0 || parsed.permissions == 0)
        return fault_set(fault, ZKL_EINVAL,
                         "an ACL entry is SCHEME:ID:PERMISSIONS, with permissions from 'cdrwa'");
    if (scheme.size >= sizeof parsed.scheme || id.size >= sizeof parsed.id)
        return fault_set(fault, ZKL_ELIMIT, "an ACL entry's scheme or id is too long");
    memcpy(parsed.scheme, scheme.start, scheme.size);
    memcpy(parsed.id, id.start, id.size);
    security->acl[security->acl_count++] = parsed;
    return ZKL_OK;
}

int security_prepare(struct security *security, struct fault *fault)
{
    char *const *given = security->credentials;
    if (transport_prepare(security, fault) != ZKL_OK)
        return fault->code;
    if (security->acl_count > 0)
        return ZKL_OK;
    bool has_identity = given[CREDENTIAL_DIGEST] || given[CREDENTIAL_SASL_MECHANISM] ||
                        given[CREDENTIAL_TLS_CERTIFICATE];
    return security_add_acl(security, has_identity ? "auth::cdrwa" : "world:anyone:cdrwa", fault);
}
