/* Records what callbacks report, as words, for a test to wait for and to compare. */
#ifndef SUPPORT_JOURNAL_H
#define SUPPORT_JOURNAL_H

#include "fixture.h"

struct journal;

struct journal *new_journal(void);
void journal_add(struct journal *journal, const char *word);

/* The words so far, with a space between them. */
const char *journal_text(struct journal *journal);
size_t journal_count(struct journal *journal, const char *word);
bool journal_ends_with(struct journal *journal, const char *words);

/* These record "QUEUED", "LOST" and so on, and "CONNECTED", "SUSPECT" and "LOST". */
struct journal *record_events(zkl_lock *lock);
struct journal *record_session(zkl_config *config);

void await_journal(struct journal *journal, const char *words, const char *file, int line);

/* Waits until the journal holds exactly these words. */
#define AWAIT_JOURNAL(journal, words) await_journal(journal, words, __FILE__, __LINE__)

/* What the `done` callback of an asynchronous call was told. */
struct outcome {
    _Atomic int calls;
    int result;
    zkl_hold *hold;
    const char *detail;
};

struct outcome *new_outcome(void);

/* Callbacks whose argument is an outcome. */
void on_acquired(zkl_hold *hold, int result, void *outcome);
void on_released(int result, void *arg);

/* Waits for the one call, and returns its result. */
int await_outcome(const struct outcome *outcome);

#endif
