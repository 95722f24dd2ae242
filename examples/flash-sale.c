/* Sells items from many threads, in as many processes as you start, and never oversells.
 * SPDX-License-Identifier: Apache-2.0
 *
 *     echo 100 > phone; echo 20 > console
 *     ZKLOCK_SERVERS=zk1,zk2,zk3 flash-sale phone console
 *
 * Each file holds an item's stock, and its name is the item's key. Stripes bound the number of
 * locks however many items there are, and a timed try turns a buyer away instead of letting the
 * queue grow. A file cannot refuse a paused holder's late write; withdraw.c has a store that can.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zklock.h>

enum { BUYERS = 8, STRIPES = 64, PATIENCE_MS = 250 };

enum outcome { SOLD, SOLD_OUT, TRY_AGAIN };

struct shop {
    zkl_client *client;
    char **items;
};

/* Stands for the work between the read and the write. */
static void prepare_order(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

/* Reads, decides and writes: two of these at once would sell one unit twice. */
static enum outcome take_from_stock(const char *item, const zkl_hold *hold)
{
    char text[32];
    FILE *file = fopen(item, "r+");
    if (!file)
        err(EXIT_FAILURE, "%s", item);

    long stock = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0;
    enum outcome outcome = stock > 0 ? SOLD : SOLD_OUT;
    prepare_order();
    if (zkl_check(hold) != ZKL_OK)
        outcome = TRY_AGAIN;
    if (outcome == SOLD &&
        (fseek(file, 0, SEEK_SET) != 0 || fprintf(file, "%-20ld\n", stock - 1) < 0))
        err(EXIT_FAILURE, "%s", item);
    if (fclose(file) != 0)
        err(EXIT_FAILURE, "%s", item);

    if (outcome == SOLD)
        printf("sold %s number %ld\n", item, stock);
    return outcome;
}

static enum outcome buy(zkl_client *client, const char *item)
{
    zkl_lock *lock;
    zkl_hold *hold;

    /* A lock handle is local and cheap, and its hold keeps it alive. */
    if (zkl_stripe_new(client, "/shop/stock", STRIPES, item, strlen(item), &lock) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    int result = zkl_acquire(lock, PATIENCE_MS, &hold);
    if (result != ZKL_OK && result != ZKL_EBUSY && result != ZKL_EUNAVAILABLE)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    zkl_lock_free(lock);
    if (result != ZKL_OK)
        return TRY_AGAIN;

    enum outcome outcome = take_from_stock(item, hold);
    /* The buyer need not wait for ZooKeeper to confirm the release. */
    zkl_release_async(hold, NULL, NULL);
    return outcome;
}

static void *buy_everything(void *arg)
{
    const struct shop *shop = arg;

    for (bool some_left = true; some_left;) {
        some_left = false;
        for (char **item = shop->items; *item; item++)
            some_left |= buy(shop->client, *item) != SOLD_OUT;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct shop shop = {.items = argv + 1};
    pthread_t buyers[BUYERS];

    if (argc < 2)
        errx(EXIT_FAILURE, "usage: flash-sale STOCK-FILE...");
    /* One client serves every thread of a process. */
    if (zkl_client_open(getenv("ZKLOCK_SERVERS"), NULL, &shop.client) != ZKL_OK ||
        zkl_client_wait(shop.client, 0) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());

    for (int i = 0; i < BUYERS; i++)
        if (pthread_create(&buyers[i], NULL, buy_everything, &shop) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    for (int i = 0; i < BUYERS; i++)
        pthread_join(buyers[i], NULL);

    zkl_client_close(shop.client);
    return EXIT_SUCCESS;
}
