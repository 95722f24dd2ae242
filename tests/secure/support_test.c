/* A build without TLS or SASL says so, and never connects without them. Needs no server. */
#include <zklock.h>

#include <err.h>
#include <stdlib.h>
#include <string.h>

/* Where the feature is there, it gets as far as to find fault with the settings. */
static void expect_refusal(zkl_config *config, bool supported, const char *feature)
{
    zkl_client *client;
    int result = zkl_client_open("127.0.0.1:1", config, &client);
    if (result != (supported ? ZKL_EINVAL : ZKL_ENOTSUP) || !strstr(zkl_error_detail(), feature))
        errx(EXIT_FAILURE, "%s: %s: %s", feature, zkl_strerror(result), zkl_error_detail());
    zkl_config_free(config);
}

int main(void)
{
    zkl_config *tls;
    zkl_config *sasl;
    if (zkl_config_new(&tls) != ZKL_OK || zkl_config_new(&sasl) != ZKL_OK ||
        zkl_config_set_tls(tls, "/dev/null", "/dev/null", "/dev/null", NULL) != ZKL_OK ||
        zkl_config_set_sasl(sasl, "PLAIN", "user", "password") != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    expect_refusal(tls, WITH_TLS, "TLS");
    expect_refusal(sasl, WITH_SASL, "SASL");
    return EXIT_SUCCESS;
}
