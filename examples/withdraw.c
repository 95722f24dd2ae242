/* Debits an account in SQLite, fenced by the lock's token.
 * SPDX-License-Identifier: Apache-2.0
 *
 *     sqlite3 bank.db "CREATE TABLE accounts (name TEXT PRIMARY KEY, balance INT, fence INT);
 *                      INSERT INTO accounts VALUES ('alice', 100, 0)"
 *     ZKLOCK_SERVERS=zk1,zk2,zk3 withdraw bank.db alice 30
 *
 * A process can be paused between any check of its lock and its write, and wake up after the lock
 * has moved on. Only the store can refuse that write, so each row remembers the highest token it
 * has seen. Try it: press Ctrl-Z at the question, withdraw in another terminal, and come back.
 */
#include <err.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zklock.h>

enum { SESSION_TIMEOUT_MS = 5000, WAIT_MS = 60000, STRIPES = 1024 };

/* The read raises the fence too. Otherwise an old holder's write could still land between the new
 * holder's read and its write. */
static const char read_balance[] = "UPDATE accounts SET fence = ?2"
                                   " WHERE name = ?1 AND fence <= ?2 RETURNING balance";
static const char write_balance[] = "UPDATE accounts SET balance = ?3"
                                    " WHERE name = ?1 AND fence = ?2 RETURNING balance";

struct account {
    sqlite3 *database;
    const char *name;
    int64_t token;
    int64_t balance;
};

/* Runs one of the two statements above. False if it was refused or failed. */
static bool run_fenced(struct account *account, const char *sql)
{
    sqlite3_stmt *statement;

    if (sqlite3_prepare_v2(account->database, sql, -1, &statement, NULL) != SQLITE_OK) {
        warnx("%s", sqlite3_errmsg(account->database));
        return false;
    }
    sqlite3_bind_text(statement, 1, account->name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 2, account->token);
    if (sqlite3_bind_parameter_count(statement) == 3)
        sqlite3_bind_int64(statement, 3, account->balance);

    bool matched = sqlite3_step(statement) == SQLITE_ROW;
    if (matched)
        account->balance = sqlite3_column_int64(statement, 0);
    if (sqlite3_finalize(statement) != SQLITE_OK) {
        warnx("%s", sqlite3_errmsg(account->database));
        return false;
    }
    if (!matched)
        warnx("refused: %s has a newer holder, or does not exist", account->name);
    return matched;
}

/* Stands for the slow step that keeps this work out of one database transaction. */
static bool is_approved(const struct account *account, int64_t amount)
{
    printf("Take %" PRId64 " of %" PRId64 "? [y/n]\n", amount, account->balance);
    fflush(stdout);
    return getchar() == 'y';
}

static bool withdraw(struct account *account, int64_t amount)
{
    if (!run_fenced(account, read_balance))
        return false;
    if (account->balance < amount) {
        warnx("%s has only %" PRId64, account->name, account->balance);
        return false;
    }
    if (!is_approved(account, amount))
        return false;
    account->balance -= amount;
    return run_fenced(account, write_balance);
}

static bool withdraw_locked(zkl_client *client, struct account *account, int64_t amount)
{
    zkl_lock *lock;
    zkl_hold *hold;
    bool paid = false;

    /* A stripe takes any bytes as its key, so a name needs no escaping to become a path. */
    if (zkl_stripe_new(client, "/bank/accounts", STRIPES, account->name, strlen(account->name),
                       &lock) == ZKL_OK &&
        zkl_acquire(lock, WAIT_MS, &hold) == ZKL_OK) {
        account->token = zkl_token(hold);
        paid = withdraw(account, amount);
        zkl_release(hold);
    } else {
        warnx("%s", zkl_error_detail());
    }
    zkl_lock_free(lock);
    return paid;
}

static zkl_client *open_client(void)
{
    zkl_config *config;
    zkl_client *client;

    if (zkl_config_new(&config) != ZKL_OK ||
        zkl_config_set_session_timeout(config, SESSION_TIMEOUT_MS) != ZKL_OK ||
        zkl_client_open(getenv("ZKLOCK_SERVERS"), config, &client) != ZKL_OK)
        errx(EXIT_FAILURE, "%s", zkl_error_detail());
    zkl_config_free(config);
    return client;
}

int main(int argc, char **argv)
{
    char *rest;
    int64_t amount = argc == 4 ? strtoll(argv[3], &rest, 10) : 0;
    if (amount <= 0 || *rest)
        errx(EXIT_FAILURE, "usage: withdraw DATABASE ACCOUNT WHOLE-AMOUNT");

    struct account account = {.name = argv[2]};
    if (sqlite3_open_v2(argv[1], &account.database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        errx(EXIT_FAILURE, "%s: %s", argv[1], sqlite3_errmsg(account.database));
    sqlite3_busy_timeout(account.database, WAIT_MS);

    zkl_client *client = open_client();
    bool paid = withdraw_locked(client, &account, amount);
    zkl_client_close(client);
    sqlite3_close(account.database);
    return paid ? EXIT_SUCCESS : EXIT_FAILURE;
}
