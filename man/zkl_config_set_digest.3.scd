zkl_config_set_digest(3)

# NAME

zkl_config_set_digest, zkl_config_set_sasl, zkl_config_set_tls,
zkl_config_add_acl - credentials and access control

# SYNOPSIS

```
#include <zklock.h>

int zkl_config_set_digest(zkl_config *config, const char *user,
                          const char *password);
int zkl_config_set_sasl(zkl_config *config, const char *mechanism,
                        const char *user, const char *password);
int zkl_config_set_tls(zkl_config *config, const char *ca_file,
                       const char *certificate_file,
                       const char *key_file, const char *key_password);
int zkl_config_add_acl(zkl_config *config, const char *entry);
```

# DESCRIPTION

*zkl_config_set_digest*() authenticates with ZooKeeper's digest scheme, which
sends the password as it is unless the connection uses TLS.

*zkl_config_set_sasl*() authenticates with a SASL _mechanism_: "DIGEST-MD5" or
"GSSAPI".

*zkl_config_set_tls*() connects with TLS. Servers are verified against the
certificates in _ca_file_, and the client presents _certificate_file_.
That and _key_file_ are both NULL for a client without a certificate, and
_key_password_ is NULL for a key that is not encrypted.

With any credentials, the nodes and parents that the client creates are closed
to other identities. *zkl_config_add_acl*() replaces that with an ACL of the
caller's, one _entry_ at a time, written as in zkCli: "world:anyone:r",
"digest:ops:HASH:cdrwa", or "auth::cdrwa" for this client's own identity.

# RETURN VALUE

*ZKL_OK*, *ZKL_EINVAL*, *ZKL_ELIMIT* or *ZKL_ENOMEM*. It is
*zkl_client_open*(3) that reports a file which cannot be used, and that returns
*ZKL_ENOTSUP* if the library was built without TLS or SASL. Credentials that a
server refuses show later, as *ZKL_EAUTH* from the calls that need it.

# SEE ALSO

*libzklock*(3), *zkl_config_new*(3)
