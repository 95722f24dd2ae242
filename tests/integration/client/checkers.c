/* The checks that other tests rely on can fail. */
#include "referee.h"
#include "support.h"

#include <stdio.h>

TEST(a_node_left_behind_is_noticed, .must_fail = "a node is left")
{
    holder(kind, new_client());
}

TEST(a_watch_left_behind_is_noticed, .must_fail = "a watch is left")
{
    watch_node(root_path());
}

static void *sleep_on(void *arg)
{
    pause();
    return arg;
}

TEST(a_thread_left_behind_is_noticed, .must_fail = "a thread is left")
{
    start_thread(sleep_on, NULL);
}

TEST(a_descriptor_left_behind_is_noticed, .must_fail = "a descriptor is left")
{
    ck_assert_int_ge(dup(STDOUT_FILENO), 0);
}

TEST(output_is_noticed, .must_fail = "something was printed")
{
    fputs("ZOO_INFO\n", stderr);
}

/* Holds on two paths stand in for a lock that is broken. */
static struct claim *claim_on(const char *name, unsigned weight)
{
    struct claim *claim = scratch(sizeof *claim);
    zkl_lock *lock = new_lock_at(kind_of(MUTEX), new_client(), text("%s/%s", root_path(), name));

    *claim = (struct claim){.hold = take(lock, ZKL_EXCLUSIVE), .weight = weight};
    return claim;
}

TEST(two_holders_are_noticed, .must_fail = "conflicting holds")
{
    struct referee *referee = new_referee(3);

    referee_enter(referee, claim_on("a", 2));
    referee_enter(referee, claim_on("b", 2));
}

TEST(a_reader_beside_a_writer_is_noticed, .must_fail = "and a reader")
{
    struct referee *referee = new_referee(1);

    referee_enter(referee, claim_on("a", 1));
    referee_enter(referee, claim_on("b", 0));
}

TEST(a_falling_token_is_noticed, .must_fail = "came after")
{
    struct referee *referee = new_referee(1);
    struct claim *older = claim_on("a", 1);
    struct claim *newer = claim_on("b", 1);

    referee_enter(referee, newer);
    referee_leave(referee, newer);
    referee_enter(referee, older);
}
