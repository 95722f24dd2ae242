/* Paths, connect strings, node names and node data. */
#include "core/ensemble.h"
#include "core/name.h"
#include "core/payload.h"
#include "suites.h"

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static const struct {
    const char *root, *typed, *clean, *complaint;
} paths[] = {
    {"", "/a/b", "/a/b", NULL},
    {"", " /a//b/ \r\n", "/a/b", NULL},
    {"", "/a /", "/a", NULL},
    {"", "/", "", NULL},
    {"/shop", "/zookeeper/caf\xc3\xa9 42", "/shop/zookeeper/caf\xc3\xa9 42", NULL},
    {"", "", NULL, "empty"},
    {"/shop", "a", NULL, "slash"},
    {"/shop", "/../a", NULL, "'..'"},
    {"", "/zookeeper/a", NULL, "reserved"},
    {"", "/a\x1b[2J", NULL, "'/a?[2J' has the character U+001B"},
    {"", "/\xf0\x9f\x94\x92", NULL, "U+1F512"},
    {"", "/\xc0\xaf", NULL, "not UTF-8"},
};

START_TEST(a_path_is_cleaned_or_refused_with_its_cause)
{
    char clean[PATH_SIZE];
    struct fault fault;
    int result = path_clean(paths[_i].root, paths[_i].typed, clean, &fault);
    ck_assert_int_eq(result, paths[_i].clean ? ZKL_OK : ZKL_EINVAL);
    if (paths[_i].clean)
        ck_assert_str_eq(clean, paths[_i].clean);
    else
        ck_assert_msg(strstr(fault.detail, paths[_i].complaint), "%s", fault.detail);
}
END_TEST

START_TEST(the_limit_on_a_path_counts_the_chroot)
{
    char typed[PATH_SIZE] = "/";
    char clean[PATH_SIZE];
    struct fault fault;
    memset(typed + 1, 'a', ZKL_MAX_PATH - 1);
    ck_assert_int_eq(path_clean("", typed, clean, &fault), ZKL_OK);
    ck_assert_int_eq(path_clean("/b", typed, clean, &fault), ZKL_ELIMIT);
}
END_TEST

START_TEST(a_connect_string_is_read_as_people_type_it)
{
    struct ensemble ensemble;
    struct fault fault;
    ck_assert_int_eq(ensemble_parse(" zk1 , [::1]:2182,10.0.0.3 : 7,/shop/\r\n", &ensemble, &fault),
                     ZKL_OK);
    ck_assert_uint_eq(ensemble.count, 3);
    ck_assert_str_eq(ensemble.servers[0].host, "zk1");
    ck_assert_uint_eq(ensemble.servers[0].port, 2181);
    ck_assert_str_eq(ensemble.servers[1].host, "::1");
    ck_assert_uint_eq(ensemble.servers[1].port, 2182);
    ck_assert_uint_eq(ensemble.servers[2].port, 7);
    ck_assert_str_eq(ensemble.chroot, "/shop");
}
END_TEST

static const char *const bad_strings[][2] = {
    {NULL, "no server"}, {"/shop", "no server"},   {"zk1 zk2", "commas"}, {"::1", "brackets"},
    {"[::1", "bracket"}, {"zk1:", "port"},         {"zk1:65536", "port"}, {":2181", "host"},
    {"zk://zk1", "URL"}, {"zk1/a,zk2/a", "comma"},
};

START_TEST(a_bad_connect_string_is_refused_with_its_cause)
{
    struct ensemble ensemble;
    struct fault fault;
    ck_assert_int_eq(ensemble_parse(bad_strings[_i][0], &ensemble, &fault), ZKL_EINVAL);
    ck_assert_msg(strstr(fault.detail, bad_strings[_i][1]), "%s", fault.detail);
}
END_TEST

/* These are the stored format: later versions must read and write the same. */
static const struct {
    const char *text;
    struct node_name name;
} our_names[] = {
    {"_c_7a6b6c00-002a-8000-0100-000000000007-lock-0000000005",
     {DIALECT_CURATOR, ACCESS_EXCLUSIVE, 5, true, false, 0, 42, 0x0100000000000007}},
    {"_c_7a6b6cff-ffff-8fff-0000-000000000001-read-lock-2147483646",
     {DIALECT_CURATOR, ACCESS_SHARED, INT32_MAX - 1, true, true, 0, SERIAL_MASK, 1}},
    {"_c_7a6b6c00-0001-8fff-0000-000000000001-__WRIT__0000000000",
     {DIALECT_CURATOR_RW, ACCESS_EXCLUSIVE, 0, true, true, 0, 1, 1}},
    {"_c_7a6b6c00-0001-8fa0-0000-000000000001-lease-0000000009",
     {DIALECT_CURATOR, ACCESS_PERMIT, 9, true, false, 4000, 1, 1}},
    {"_c_7a6b6c00-0001-8000-0000-000000000001-latch-0000000009",
     {DIALECT_CURATOR_LATCH, ACCESS_EXCLUSIVE, 9, true, false, 0, 1, 1}},
    {"7a6b6c00000180000000000000000001__rlock__0000000009",
     {DIALECT_KAZOO, ACCESS_SHARED, 9, true, false, 0, 1, 1}},
    {"7a6b6c00000180030000000000000001",
     {DIALECT_KAZOO, ACCESS_PERMIT, SEQUENCE_NONE, true, false, 3, 1, 1}},
};

START_TEST(our_names_are_written_and_read_back)
{
    char text[NAME_SIZE];
    struct node_name name;
    name_format(&our_names[_i].name, text);
    ck_assert_str_eq(text, our_names[_i].text);
    ck_assert(name_parse(text, &name) == (our_names[_i].name.sequence != SEQUENCE_NONE));
    ck_assert(name.ours);
    name_format(&name, text);
    ck_assert_str_eq(text, our_names[_i].text);
}
END_TEST

static const struct {
    const char *text;
    enum dialect dialect;
    enum access access;
    int32_t sequence;
} their_names[] = {
    {"_c_7a6b6c00-002a-4000-8100-000000000007-lock-0000000005", DIALECT_CURATOR, ACCESS_EXCLUSIVE,
     5},
    {"_c_x-__READ__0000000012", DIALECT_CURATOR_RW, ACCESS_SHARED, 12},
    {"x-72057594037927937-0000000003", DIALECT_UNKNOWN, ACCESS_EXCLUSIVE, 3},
    {"_c_x-lock-2147483647", DIALECT_CURATOR, ACCESS_EXCLUSIVE, SEQUENCE_SPENT},
    {"_c_x-lock--2147483646", DIALECT_CURATOR, ACCESS_EXCLUSIVE, SEQUENCE_SPENT},
    {"abc__lock__-2147483648", DIALECT_KAZOO, ACCESS_EXCLUSIVE, SEQUENCE_SPENT},
    {"abcdefabcdefabcdefabcd0123456789", DIALECT_KAZOO, ACCESS_PERMIT, SEQUENCE_NONE},
    {"order-42", DIALECT_UNKNOWN, ACCESS_EXCLUSIVE, SEQUENCE_NONE},
};

START_TEST(other_names_are_read_and_not_taken_for_ours)
{
    struct node_name name;
    name_parse(their_names[_i].text, &name);
    ck_assert(!name.ours);
    ck_assert_int_eq(name.dialect, their_names[_i].dialect);
    ck_assert_int_eq(name.access, their_names[_i].access);
    ck_assert_int_eq(name.sequence, their_names[_i].sequence);
}
END_TEST

START_TEST(a_label_cannot_pass_for_a_mark)
{
    char labelled[PAYLOAD_SIZE];
    char marked[PAYLOAD_SIZE];
    struct bytes data = payload_label("host=a\npid=1\n", text_of("held=7"), labelled);
    ck_assert_int_eq(payload_number(data, KEY_HELD), -1);
    ck_assert(!text_is_line(text_of("x\nheld=7")));

    data = payload_append(data, KEY_HELD, 9, marked);
    ck_assert_str_eq(marked, "host=a\npid=1\nlabel=held=7\nheld=9\n");
    ck_assert_int_eq(payload_number(data, KEY_HELD), 9);
    ck_assert(text_equals(payload_text(data, "label"), "held=7"));
    ck_assert_int_eq(payload_number(text_of("held=99999999999999999999"), KEY_HELD), -1);
}
END_TEST

TCase *parser_tests(void)
{
    TCase *tests = tcase_create("parsers");
    tcase_add_loop_test(tests, a_path_is_cleaned_or_refused_with_its_cause, 0, COUNT(paths));
    tcase_add_test(tests, the_limit_on_a_path_counts_the_chroot);
    tcase_add_test(tests, a_connect_string_is_read_as_people_type_it);
    tcase_add_loop_test(tests, a_bad_connect_string_is_refused_with_its_cause, 0,
                        COUNT(bad_strings));
    tcase_add_loop_test(tests, our_names_are_written_and_read_back, 0, COUNT(our_names));
    tcase_add_loop_test(tests, other_names_are_read_and_not_taken_for_ours, 0, COUNT(their_names));
    tcase_add_test(tests, a_label_cannot_pass_for_a_mark);
    return tests;
}
