/* Campaigning, asking who leads, and looking on. */
#include "support.h"

#include <poll.h>

static struct actor *campaign(zkl_client *client, const char *id)
{
    zkl_lock *lock;

    OK(zkl_election_new(client, main_path(), id, &lock));
    return start_actor(own_lock(lock), ZKL_EXCLUSIVE, ZKL_FOREVER);
}

static const char *leader(zkl_client *client)
{
    char *id = scratch(1);
    int result = zkl_leader(client, main_path(), NULL, &id);

    if (result == ZKL_ENOTFOUND) {
        ck_assert_ptr_null(id);
        return "nobody";
    }
    OK(result);

    const char *copy = text("%s", id);

    free(id);
    return copy;
}

static void on_leader(const char *id, int64_t token, void *journal)
{
    journal_add(journal, id ? text("%s:%" PRId64, id, token) : "nobody");
}

static void free_observer(void *observer)
{
    zkl_observer_free(observer);
}

static zkl_observer *observe(zkl_client *client, struct journal *journal)
{
    zkl_observer *observer;

    OK(zkl_observer_new(client, main_path(), on_leader, journal, &observer));
    defer(free_observer, observer);
    return observer;
}

static const char *term(const char *id, struct actor *actor)
{
    return text("%s:%" PRId64, id, granted(actor)->token);
}

TEST(anyone_may_ask_who_leads)
{
    zkl_client *onlooker = new_client();

    ck_assert_str_eq(leader(onlooker), "nobody");
    ck_assert(!node_exists(root_path()));

    struct actor *ann = granted(campaign(new_client(), "ann"));
    struct actor *bob = queued(campaign(new_client(), "bob"));

    ck_assert_str_eq(leader(onlooker), "ann");
    hand_over(ann, bob);
    sleep_ms(SETTLING_MS); /* a mark must not become part of the id */
    ck_assert_str_eq(leader(onlooker), "bob");
    OK(finish(bob));
    ck_assert_str_eq(leader(onlooker), "nobody");
}

TEST(an_id_comes_back_as_it_was_given)
{
    const char *ids[] = {"Zo\xc3\xab at db-1:5432", "host=elsewhere", "held=1",
                         repeat('x', ZKL_MAX_DATA)};
    zkl_client *client = new_client();
    zkl_client *other = new_client();

    for (size_t i = 0; i < COUNT(ids); i++) {
        struct actor *first = granted(campaign(client, ids[i]));

        ck_assert(strcmp(leader(other), ids[i]) == 0);
        OK(finish(first));
    }
}

TEST(an_observer_reports_each_leader_once)
{
    struct journal *seen = new_journal();
    zkl_observer *observer = observe(new_client(), seen);

    AWAIT_JOURNAL(seen, "nobody");

    struct actor *ann = granted(campaign(new_client(), "ann"));

    AWAIT_JOURNAL(seen, text("nobody %s", term("ann", ann)));

    zkl_client *client = new_client();
    struct actor *bob = queued(campaign(client, "bob"));

    dismiss(queued(campaign(client, "eve")));
    sleep_ms(SETTLING_MS);
    hand_over(ann, bob);
    AWAIT_JOURNAL(seen, text("nobody %s %s", term("ann", ann), term("bob", bob)));
    OK(finish(bob));
    AWAIT_JOURNAL(seen, text("nobody %s %s nobody", term("ann", ann), term("bob", bob)));
    undo(observer);
}

TEST(an_observer_follows_a_path_that_is_made_again)
{
    zkl_client *client = new_client();
    struct journal *seen = new_journal();
    zkl_observer *observer = observe(client, seen);

    for (int i = 0; i < 3; i++) {
        struct actor *ann = campaign(client, "ann");

        AWAIT(journal_ends_with(seen, term("ann", ann)));
        OK(finish(ann));
        AWAIT(journal_ends_with(seen, "nobody"));
        delete_tree(root_path());
    }
    undo(observer);
}

/* They all watch the same node, and removing a watch removes it for the whole session. */
TEST(a_freed_observer_is_silent_and_disturbs_nobody)
{
    zkl_client *client = new_client();
    struct actor *ann = granted(campaign(new_client(), "ann"));
    struct actor *bob = queued(campaign(client, "bob"));
    struct journal *freed = new_journal();
    struct journal *kept = new_journal();
    zkl_observer *observers[] = {observe(client, freed), observe(client, kept)};

    AWAIT_JOURNAL(freed, term("ann", ann));
    AWAIT_JOURNAL(kept, term("ann", ann));
    undo(observers[0]);
    hand_over(ann, bob);
    AWAIT(journal_ends_with(kept, term("bob", bob)));
    ck_assert_str_eq(journal_text(freed), term("ann", ann));
    undo(observers[1]);
    OK(finish(bob));
}

TEST(an_observer_catches_up_after_an_outage_and_an_expiry)
{
    struct proxy *proxy = new_proxy();
    zkl_client *client = new_client();
    struct journal *seen = new_journal();
    zkl_observer *observer = observe(client_behind(proxy, LONG_SESSION_MS), seen);
    struct actor *ann = granted(campaign(client, "ann"));
    struct actor *bob = queued(campaign(client, "bob"));
    struct actor *eve = queued(campaign(client, "eve"));

    AWAIT(journal_ends_with(seen, term("ann", ann)));
    proxy_refuse(proxy);
    hand_over(ann, bob);
    proxy_heal(proxy);
    AWAIT(journal_ends_with(seen, term("bob", bob)));
    proxy_refuse(proxy);
    proxy_expire_session(proxy);
    hand_over(bob, eve);
    proxy_heal(proxy);
    AWAIT(journal_ends_with(seen, term("eve", eve)));
    OK(finish(eve));
    AWAIT(journal_ends_with(seen, "nobody"));
    undo(observer);
}

TEST(an_observer_that_may_not_list_tries_again)
{
    struct proxy *proxy = new_proxy();
    struct actor *ann = granted(campaign(new_client(), "ann"));
    struct journal *seen = new_journal();

    proxy_arm(proxy,
              (struct fault){.at = REQUESTS(OP_LIST), .action = FAIL, .error = WIRE_NO_PERMISSION});

    zkl_observer *observer = observe(client_behind(proxy, LONG_SESSION_MS), seen);

    AWAIT_JOURNAL(seen, term("ann", ann));
    ck_assert(proxy_struck(proxy));
    undo(observer);
    OK(finish(ann));
}

TEST(freeing_an_observer_drops_a_report_that_is_due)
{
    zkl_config *config = new_config(LONG_SESSION_MS);

    zkl_config_use_dispatch(config);

    zkl_client *client = connect_client(servers(), config);
    zkl_observer *observer = observe(client, new_journal());
    struct pollfd due = {.fd = zkl_client_fd(client), .events = POLLIN};

    ck_assert_int_eq(poll(&due, 1, PATIENCE_MS), 1);
    undo(observer);
    ck_assert_int_eq(poll(&due, 1, 0), 0);
    ck_assert_int_eq(zkl_client_dispatch(client), 0);
}

TEST(an_observer_outlives_its_client)
{
    zkl_client *client = new_client();
    struct journal *seen = new_journal();

    observe(client, seen);
    AWAIT_JOURNAL(seen, "nobody");
    undo(client);
}

struct lookout {
    zkl_observer *_Atomic observer;
    _Atomic bool entered;
    _Atomic bool left;
};

static void linger(const char *id, int64_t token, void *arg)
{
    struct lookout *lookout = arg;

    (void)id;
    (void)token;
    lookout->entered = true;
    sleep_ms(A_WHILE_MS);
    lookout->left = true;
}

TEST(freeing_an_observer_waits_for_its_callback)
{
    struct lookout lookout = {.entered = false};
    zkl_observer *observer;

    OK(zkl_observer_new(new_client(), main_path(), linger, &lookout, &observer));
    AWAIT(lookout.entered);
    zkl_observer_free(observer);
    ck_assert(lookout.left);
}

static void free_once_entered(zkl_hold *hold, int result, void *arg)
{
    struct lookout *lookout = arg;

    OK(result);
    AWAIT(lookout->entered);
    zkl_observer_free(lookout->observer);
    ck_assert(lookout->left);
    OK(zkl_release_async(hold, NULL, NULL));
    lookout->observer = NULL;
}

TEST(freeing_an_observer_in_another_clients_callback_waits_too)
{
    zkl_lock *lock = new_lock_at(kind, new_client(), text("%s/other", root_path()));
    struct lookout *lookout = scratch(sizeof *lookout);
    zkl_observer *observer;
    zkl_hold *hold;

    OK(zkl_observer_new(new_client(), main_path(), linger, lookout, &observer));
    lookout->observer = observer;
    OK(zkl_acquire_async(lock, kind->mode, ZKL_FOREVER, free_once_entered, lookout, &hold));
    AWAIT(!lookout->observer);
}

static void free_itself(const char *id, int64_t token, void *arg)
{
    struct lookout *lookout = arg;

    (void)token;
    ck_assert(!lookout->left);
    AWAIT(lookout->observer);
    zkl_observer_free(lookout->observer);
    ck_assert_str_eq(id, "ann");
    lookout->left = true;
}

TEST(an_observer_may_free_itself)
{
    zkl_client *client = new_client();
    struct actor *ann = granted(campaign(client, "ann"));
    struct lookout *lookout = scratch(sizeof *lookout);
    zkl_observer *observer;

    OK(zkl_observer_new(client, main_path(), free_itself, lookout, &observer));
    lookout->observer = observer;
    AWAIT(lookout->left);
    OK(finish(ann));
}
