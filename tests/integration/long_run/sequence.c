/* A parent's sequence counter sticks at 2147483647, after which its children have no order. */
#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>

#define ANCHOR "/anchor"

/* The creates that are left when the server comes back. */
enum { NUMBERS_LEFT = 9 };

static uint32_t adler32(const unsigned char *data, size_t size)
{
    uint32_t low = 1;
    uint32_t high = 0;

    for (size_t i = 0; i < size; i++) {
        low = (low + data[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

/* The transaction log has a header of 16 bytes, and then records: a checksum of 8 bytes, a length,
 * the transaction and one more byte. A create has its type at offset 28, and ends with its parent's
 * new counter and a digest of 12 bytes. Replaying the log sets the counter to that. */
static size_t wind_counters_in(unsigned char *log)
{
    size_t wound = 0;

    for (unsigned char *record = log + 16; read_int(record + 8) > 0;) {
        size_t size = (size_t)read_int(record + 8);
        unsigned char *transaction = record + 12;

        if (read_int(transaction + 28) == 1 && memmem(transaction, size, ANCHOR, strlen(ANCHOR))) {
            write_int(transaction + size - 16, INT32_MAX - NUMBERS_LEFT);
            write_int(record + 4, (int32_t)adler32(transaction, size));
            wound++;
        }
        record = transaction + size + 1;
    }
    return wound;
}

/* Puts the counter of every parent that has an anchor near its end. */
static void wind_counters(const char *directory)
{
    glob_t logs;

    control_server("stop");
    ck_assert_int_eq(glob(text("%s/1/data/version-2/log.*", directory), 0, NULL, &logs), 0);

    int file = open(logs.gl_pathv[0], O_RDWR | O_CLOEXEC);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    unsigned char *log = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    ck_assert_ptr_ne(log, MAP_FAILED);
    ck_assert_uint_gt(wind_counters_in(log), 0);
    munmap(log, size);
    close(file);
    globfree(&logs);
    control_server("restart");
}

/* One lock, with a holder and a waiter that keep its parents from being reaped until the test is
 * ready. */
struct subject {
    const struct kind *kind;
    const char *path;
    struct actor *keeper;
    struct actor *next;
};

static struct actor *begin(const struct subject *subject, const struct kind *kind,
                           zkl_client *client)
{
    return start_actor(new_lock_at(kind, client, subject->path), kind->mode, ZKL_FOREVER);
}

/* Makes a child come and go in each parent of the subject's nodes, the gate of a semaphore too. */
static void drop_anchors(struct subject *subject, zkl_client *client)
{
    subject->keeper = granted(begin(subject, subject->kind, client));
    subject->next = queued(begin(subject, rival(subject->kind), client));

    for (const struct node *node = find_nodes(); node; node = node->next) {
        const char *anchor = text("%.*s" ANCHOR, (int)(node->name - 1 - node->path), node->path);
        bool kazoo_leases = strlen(node->name) == 32; /* these have no numbers */

        if (strstr(node->path, subject->path) && !kazoo_leases) {
            make_path(anchor);
            delete_node(anchor);
        }
    }
}

static void expect_to_carry_on(const struct subject *subject, zkl_client **clients)
{
    struct crowd *crowd =
        new_crowd((struct crowd_plan){.kind = subject->kind, .path = subject->path});
    int64_t last_token = subject->keeper->token;

    for (size_t i = 0; i < 3; i++)
        crowd_add(crowd, clients[i], 3);
    sleep_ms(50);
    OK(finish(subject->keeper));
    OK(finish(subject->next));
    crowd_advance(crowd, 3);
    ck_assert_uint_eq(crowd_stop(crowd), 0);

    struct actor *later = granted(begin(subject, subject->kind, clients[0]));

    ck_assert_int_gt(later->token, last_token);
    OK(finish(later));
}

/* Contenders that got a good number are granted one at a time, and the rest are refused. */
static void expect_a_clear_error(const struct subject *subject, zkl_client **clients,
                                 const char *cause)
{
    struct actor *actors[2 * NUMBERS_LEFT];
    struct actor *last = subject->next;

    for (size_t i = 0; i < COUNT(actors); i++) {
        actors[i] = begin(subject, subject->kind, clients[i % 3]);
        AWAIT(actors[i]->answered || journal_count(actors[i]->events, "QUEUED"));
    }
    hand_over(subject->keeper, last);
    for (size_t i = 0; i < COUNT(actors); i++) {
        if (i < NUMBERS_LEFT) {
            hand_over(last, actors[i]);
            last = actors[i];
        } else {
            EXPECT(finish(actors[i]), ZKL_EEXHAUSTED);
            EXPECT_TEXT(actors[i]->detail, subject->path);
            EXPECT_TEXT(actors[i]->detail, cause);
        }
    }
    OK(finish(last));
    EXPECT(finish(begin(subject, subject->kind, clients[0])), ZKL_EEXHAUSTED);
    ck_assert(node_exists(subject->path));
}

/* A parent of our making that has a child which is no contender. */
static struct subject cluttered_subject(const char *name, zkl_client *client)
{
    struct subject subject = {.kind = kind_of(MUTEX),
                              .path = text("%s/%s/lock", root_path(), name)};
    zkl_hold *hold = take(new_lock_at(subject.kind, client, subject.path), ZKL_EXCLUSIVE);

    make_path(text("%s/notes", subject.path));
    OK(zkl_release(hold));
    drop_anchors(&subject, client);
    return subject;
}

/* Scenario: the sequence counter reaches 2^31 - 1. One server serves every case. */
TEST(a_parent_of_ours_is_made_again_and_any_other_gets_an_error, .heavy = true)
{
    const char *directory = use_own_server();
    zkl_client *keeping = connect_client(servers(), new_config(2L * LONG_SESSION_MS));
    struct subject foreign = {.kind = kind, .path = text("%s/foreign/lock", root_path())};
    struct subject cluttered = cluttered_subject("cluttered", keeping);
    struct subject guarded = cluttered_subject("guarded", keeping);
    const char *guard = text("%s/guarded", root_path());
    struct subject ours[16];
    size_t count = 0;

    set_permissions(guard, "cr");
    make_path(foreign.path);
    drop_anchors(&foreign, keeping);
    for (kind = kinds; kind->name; kind++, count++) {
        ours[count] =
            (struct subject){.kind = kind, .path = text("%s/%s/lock", root_path(), kind->name)};
        drop_anchors(&ours[count], keeping);
    }
    wind_counters(directory);

    zkl_client *clients[] = {new_client(), new_client(), new_client()};

    expect_a_clear_error(&foreign, clients, "not made by zklock");
    expect_a_clear_error(&cluttered, clients, "other children");
    expect_a_clear_error(&guarded, clients, "may not be deleted");
    set_permissions(guard, "cdrwa");
    for (size_t i = 0; i < count; i++)
        expect_to_carry_on(&ours[i], clients);
}
