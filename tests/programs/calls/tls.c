/* Sends itself a secret over TLS, through memory. */
#include "../../torture/check.h"
#include <openssl/ssl.h>

int main(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    BIO *near, *far;
    char received[32];

    CHECK(SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION));
    CHECK(SSL_CTX_set_cipher_list(context, "aNULL:@SECLEVEL=0"));
    CHECK(BIO_new_bio_pair(&near, 0, &far, 0));

    SSL *client = SSL_new(context), *server = SSL_new(context);
    SSL_set_bio(client, near, near);
    SSL_set_bio(server, far, far);
    for (int round = 0; (SSL_connect(client) != 1) | (SSL_accept(server) != 1); round++)
        CHECK(round < 10);
    CHECK(SSL_write(client, "the secret", 10) == 10);
    CHECK(SSL_read(server, received, sizeof received) == 10);
    return 0;
}
