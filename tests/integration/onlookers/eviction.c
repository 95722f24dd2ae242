/* zkl_revoke() and zkl_force_remove(). */
#include "support.h"

#define ON_THE_PATH (EXCLUSIVE_KINDS & ~(LOCK_SET | STRIPE | WEIGHTED))

TEST(a_revocation_reaches_the_holder_and_takes_nothing, .kinds = ON_THE_PATH)
{
    zkl_client *onlooker = new_client();

    EXPECT(zkl_revoke(onlooker, main_path(), ZKL_EVERY_HOLDER), ZKL_ENOTFOUND);
    struct actor *first = holder(kind, new_client());
    const char *node = newest_node()->path;
    struct actor *second = waiter(kind, new_client());

    EXPECT(zkl_revoke(onlooker, main_path(), newest_node()->created), ZKL_ENOTFOUND);
    OK(zkl_revoke(onlooker, main_path(), first->token));
    await_event(first, "REVOKE");
    ck_assert(keeps_waiting(second));
    ck_assert_str_eq(node_data(node), "__REVOKE__");
    OK(zkl_check(first->hold));

    hand_over(first, second);
    EXPECT(zkl_revoke(onlooker, main_path(), first->token), ZKL_ENOTFOUND);
    ck_assert_int_eq(journal_count(second->events, "REVOKE"), 0);
    OK(finish(second));
}

TEST(every_holder_is_asked_only_on_request, .kinds = READER)
{
    struct actor *readers[] = {holder(kind, new_client()), holder(kind, new_client())};

    EXPECT(zkl_revoke(new_client(), main_path(), 0), ZKL_EINVAL);
    OK(zkl_revoke(new_client(), main_path(), ZKL_EVERY_HOLDER));
    for (size_t i = 0; i < COUNT(readers); i++) {
        await_event(readers[i], "REVOKE");
        OK(finish(readers[i]));
    }
}

TEST(a_latch_node_is_never_written)
{
    make_path(main_path());
    const char *node = make_contender(text("%s/_c_id-latch-", main_path()), "leader");

    EXPECT(zkl_revoke(new_client(), main_path(), ZKL_EVERY_HOLDER), ZKL_EMISUSE);
    EXPECT_TEXT(zkl_error_detail(), "latch");
    ck_assert_int_eq(newest_node()->version, 0);
    delete_node(node);
}

TEST(force_removes_the_holder_with_the_token, .kinds = ON_THE_PATH)
{
    zkl_client *onlooker = new_client();
    struct actor *first = holder(kind, new_client());
    struct actor *second = waiter(kind, new_client());

    EXPECT(zkl_force_remove(onlooker, main_path(), 0), ZKL_EINVAL);
    EXPECT(zkl_force_remove(onlooker, main_path(), INT64_MAX), ZKL_ENOTFOUND);
    OK(zkl_force_remove(onlooker, main_path(), first->token));
    granted(second);
    await_event(first, "LOST");
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(second));
}

TEST(a_removal_whose_reply_is_lost_spares_the_successor)
{
    struct proxy *proxy = new_proxy();
    zkl_client *onlooker = client_behind(proxy, LONG_SESSION_MS);
    struct actor *first = holder(kind, new_client());
    struct actor *second = waiter(kind, new_client());

    proxy_arm(proxy, (struct fault){.at = REPLIES(OP_DELETE), .action = CUT});
    OK(zkl_force_remove(onlooker, main_path(), first->token));
    ck_assert(proxy_struck(proxy));
    await_event(first, "LOST");
    EXPECT(finish(first), ZKL_ELOST);
    OK(finish(granted(second)));
}
