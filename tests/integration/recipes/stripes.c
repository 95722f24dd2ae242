/* A key maps to one of several mutexes. */
#include "support.h"

#include <limits.h>

/* Hosts that run different releases must agree, so these never change. They are (h xor h >> 32)
 * mod N, with h the 64-bit FNV-1a of the key. */
TEST(the_hash_is_the_documented_one)
{
    const struct {
        const char *key;
        size_t size;
        unsigned of_16, of_1000, of_most;
    } vectors[] = {
        {"", 0, 1, 945, 465788070U},        {"a", 1, 0, 824, 3636858124U},
        {"foobar", 6, 9, 697, 4165036042U}, {"sku-42", 6, 1, 249, 2618478964U},
        {"a\0b", 3, 11, 67, 3351746757U},   {"\xff\x80", 2, 13, 469, 3339118964U},
    };

    for (size_t i = 0; i < COUNT(vectors); i++) {
        const char *key = vectors[i].key;

        ck_assert_uint_eq(zkl_stripe_index(1, key, vectors[i].size), 0);
        ck_assert_uint_eq(zkl_stripe_index(16, key, vectors[i].size), vectors[i].of_16);
        ck_assert_uint_eq(zkl_stripe_index(1000, key, vectors[i].size), vectors[i].of_1000);
        ck_assert_uint_eq(zkl_stripe_index(UINT_MAX, key, vectors[i].size), vectors[i].of_most);
    }
}

TEST(similar_keys_spread_evenly)
{
    unsigned counts[16] = {0};

    for (uint32_t id = 0; id < 1600; id++) {
        const char *key = text("order-%u", id * 16);

        counts[zkl_stripe_index(COUNT(counts), key, strlen(key))]++;
    }
    for (size_t i = 0; i < COUNT(counts); i++)
        ck_assert_msg(counts[i] > 50 && counts[i] < 150, "stripe %zu got %u", i, counts[i]);
}

static zkl_lock *stripe_for(zkl_client *client, char key)
{
    zkl_lock *lock;

    OK(zkl_stripe_new(client, main_path(), 4, &key, 1, &lock));
    return own_lock(lock);
}

TEST(keys_exclude_each_other_exactly_when_they_share_a_stripe)
{
    zkl_client *other = new_client();
    zkl_hold *hold = take(stripe_for(new_client(), 'a'), ZKL_EXCLUSIVE);
    unsigned held = zkl_stripe_index(4, "a", 1);

    EXPECT_TEXT(newest_node()->path, text("%s/stripe-%u/", main_path(), held));
    for (const char *key = "abcdefghijkl"; *key; key++)
        EXPECT(cycle(stripe_for(other, *key), ZKL_EXCLUSIVE, 0),
               zkl_stripe_index(4, key, 1) == held ? ZKL_EBUSY : ZKL_OK);
    OK(zkl_release(hold));
}

TEST(there_must_be_a_stripe)
{
    zkl_lock *lock;

    EXPECT(zkl_stripe_new(new_client(), main_path(), 0, "a", 1, &lock), ZKL_EINVAL);
    ck_assert_uint_eq(zkl_stripe_index(0, "a", 1), 0);
}
