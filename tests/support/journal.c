#include "journal.h"

#include <pthread.h>
#include <string.h>

struct journal {
    pthread_mutex_t mutex;
    const char *words;
};

struct journal *new_journal(void)
{
    struct journal *journal = scratch(sizeof *journal);

    pthread_mutex_init(&journal->mutex, NULL);
    journal->words = "";
    return journal;
}

void journal_add(struct journal *journal, const char *word)
{
    pthread_mutex_lock(&journal->mutex);
    journal->words = text("%s%s%s", journal->words, *journal->words ? " " : "", word);
    pthread_mutex_unlock(&journal->mutex);
}

const char *journal_text(struct journal *journal)
{
    pthread_mutex_lock(&journal->mutex);
    const char *words = journal->words;
    pthread_mutex_unlock(&journal->mutex);
    return words;
}

size_t journal_count(struct journal *journal, const char *word)
{
    size_t count = 0;

    for (const char *rest = journal_text(journal); (rest = strstr(rest, word)); rest++)
        count++;
    return count;
}

bool journal_ends_with(struct journal *journal, const char *words)
{
    const char *all = journal_text(journal);

    return strlen(all) >= strlen(words) && strcmp(all + strlen(all) - strlen(words), words) == 0;
}

void await_journal(struct journal *journal, const char *words, const char *file, int line)
{
    for (int64_t since = now_ms(); strcmp(journal_text(journal), words) != 0;) {
        const char *so_far = journal_text(journal);

        ck_assert_msg(strncmp(so_far, words, strlen(so_far)) == 0 && keep_waiting(since),
                      "%s:%d: heard \"%s\", not \"%s\"", file, line, so_far, words);
    }
}

static void on_event(zkl_hold *hold, zkl_event event, void *journal)
{
    static const char *const names[] = {
        [ZKL_EVENT_QUEUED] = "QUEUED",     [ZKL_EVENT_SUSPECT] = "SUSPECT",
        [ZKL_EVENT_RESTORED] = "RESTORED", [ZKL_EVENT_LOST] = "LOST",
        [ZKL_EVENT_REVOKE] = "REVOKE",     [ZKL_EVENT_RELEASED] = "RELEASED",
    };

    if (event == ZKL_EVENT_LOST || event == ZKL_EVENT_RELEASED)
        ck_assert_msg(zkl_check(hold) != ZKL_OK, "a hold is certain after %s", names[event]);
    journal_add(journal, names[event]);
}

struct journal *record_events(zkl_lock *lock)
{
    struct journal *journal = new_journal();

    zkl_lock_on_event(lock, on_event, journal);
    return journal;
}

static void on_session(zkl_client *client, zkl_session_state state, void *journal)
{
    static const char *const names[] = {
        [ZKL_SESSION_CONNECTED] = "CONNECTED",
        [ZKL_SESSION_SUSPECT] = "SUSPECT",
        [ZKL_SESSION_LOST] = "LOST",
    };

    ck_assert_ptr_nonnull(client);
    journal_add(journal, names[state]);
}

struct journal *record_session(zkl_config *config)
{
    struct journal *journal = new_journal();

    zkl_config_on_session(config, on_session, journal);
    return journal;
}

struct outcome *new_outcome(void)
{
    return scratch(sizeof(struct outcome));
}

void on_acquired(zkl_hold *hold, int result, void *outcome)
{
    ((struct outcome *)outcome)->hold = hold;
    on_released(result, outcome);
}

void on_released(int result, void *arg)
{
    struct outcome *outcome = arg;

    ck_assert_msg(outcome->calls == 0, "a done callback ran twice");
    outcome->result = result;
    outcome->detail = text("%s", zkl_error_detail());
    outcome->calls++;
}

int await_outcome(const struct outcome *outcome)
{
    AWAIT(outcome->calls > 0);
    return outcome->result;
}
