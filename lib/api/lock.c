#include "api/lock.h"

#include "core/hash.h"
#include "core/payload.h"
#include "runtime/error.h"

int lock_path(zkl_client *client, const char *typed, char path[PATH_SIZE], zkl_lock **out)
{
    if (!out)
        return error_invalid("`out` is NULL");
    *out = NULL;
    int result = client_check(client);
    if (result == ZKL_OK)
        result = path_clean(client->chroot, typed, path, thread_fault());
    if (result == ZKL_OK && strcmp(path, client->chroot) == 0)
        return error_invalid("the root cannot be a lock; give a path such as /locks/name");
    return result;
}

zkl_lock *lock_allocate(zkl_client *client, const struct recipe *recipe, const char *path,
                        size_t extra)
{
    size_t length = strlen(path);
    zkl_lock *lock = malloc(sizeof *lock + length + 1 + extra);
    if (!lock)
        return NULL;
    *lock = (zkl_lock){.client = client_ref(client),
                       .recipe = recipe,
                       .references = 1,
                       .shareable = recipe->needs == ACCESS_SHARED,
                       .own_data = true,
                       .dialect = recipe->dialect,
                       .weight = 1,
                       .max_hold = NEVER,
                       .data = text_of(client->identity)};
    memcpy(lock->path, path, length + 1);
    HASH_VALUE(lock->path, length, lock->hash);
    return lock;
}

struct rule lock_rule(const zkl_lock *lock, const char *path)
{
    return (struct rule){.path = path,
                         .lock = lock->path,
                         .data = lock->data,
                         .dialect = lock->dialect,
                         .permits = lock->permits,
                         .own_data = lock->own_data};
}

int lock_check(const zkl_lock *lock)
{
    return lock ? client_check(lock->client) : error_invalid("the lock is NULL");
}

void lock_freeze(zkl_lock *lock)
{
    if (lock->frozen)
        return;
    pthread_mutex_lock(&lock->client->mutex);
    lock->frozen = true;
    pthread_mutex_unlock(&lock->client->mutex);
}

zkl_lock *lock_ref(zkl_lock *lock)
{
    lock->references++;
    return lock;
}

static void destroy(zkl_lock *lock)
{
    client_unref(lock->client);
    free(lock->members);
    free(lock->data_storage);
    free(lock);
}

void zkl_lock_free(zkl_lock *lock)
{
    if (!lock || client_is_inherited(lock->client) || --lock->references > 0)
        return;
    for (size_t i = 0; i < lock->member_count; i++) {
        if (--lock->members[i]->references == 0)
            destroy(lock->members[i]);
    }
    destroy(lock);
}

void zkl_lock_on_event(zkl_lock *lock, zkl_event_fn *fn, void *arg)
{
    if (lock_check(lock) != ZKL_OK)
        return;
    pthread_mutex_lock(&lock->client->mutex);
    lock->on_event = fn;
    lock->event_argument = arg;
    pthread_mutex_unlock(&lock->client->mutex);
}

/* Settings ------------------------------------------------------------------------------------ */

/* On success the caller has the mutex, and ends with end_setting(). */
static int begin_setting(zkl_lock *lock, bool suits_a_set)
{
    int result = lock_check(lock);
    if (result != ZKL_OK)
        return result;
    if (lock->members && !suits_a_set)
        return error_invalid("this setting belongs to a set's members");
    pthread_mutex_lock(&lock->client->mutex);
    if (!lock->frozen)
        return ZKL_OK;
    pthread_mutex_unlock(&lock->client->mutex);
    return error_misuse("a lock's settings cannot change once it has been used");
}

static int end_setting(zkl_lock *lock, int result)
{
    lock->recipe->plan(lock);
    pthread_mutex_unlock(&lock->client->mutex);
    return result;
}

int zkl_lock_set_dialect(zkl_lock *lock, const char *dialect)
{
    int result = begin_setting(lock, false);
    if (result != ZKL_OK)
        return result;
    enum dialect chosen = dialect_named(dialect ? dialect : "");
    if (chosen == DIALECT_UNKNOWN)
        result = fault_set(thread_fault(), ZKL_EINVAL,
                           "there is no dialect '%.40s'; choose curator, curator-rw, "
                           "curator-latch or kazoo",
                           dialect ? dialect : "");
    else if (!dialect_supports(chosen, lock->recipe->needs))
        result = fault_set(thread_fault(), ZKL_EINVAL, "the dialect %s has no %s",
                           dialect_name(chosen), lock->recipe->name);
    else
        lock->dialect = chosen;
    return end_setting(lock, result);
}

static int store_data(zkl_lock *lock, struct bytes data, bool own_data)
{
    char *copy = malloc(data.size + 1);
    if (!copy)
        return error_no_memory();
    if (data.size > 0)
        memcpy(copy, data.start, data.size);
    free(lock->data_storage);
    lock->data_storage = copy;
    lock->data = (struct bytes){copy, data.size};
    lock->own_data = own_data;
    return ZKL_OK;
}

static int check_size(size_t size)
{
    if (size <= ZKL_MAX_DATA)
        return ZKL_OK;
    return fault_set(thread_fault(), ZKL_ELIMIT,
                     "a label, an id or node data may have %d bytes, not %zu", ZKL_MAX_DATA, size);
}

int zkl_lock_set_label(zkl_lock *lock, const char *label)
{
    char data[PAYLOAD_SIZE];
    int result = begin_setting(lock, false);
    if (result != ZKL_OK)
        return result;
    struct bytes text = text_trim(text_of(label ? label : ""));
    result = check_size(text.size);
    if (result == ZKL_OK && (!label || !text_is_line(text)))
        result = error_invalid("a label is one line of UTF-8, without control characters");
    if (result == ZKL_OK && !lock->own_data)
        result = error_invalid("this lock publishes the caller's data, which leaves no label");
    if (result == ZKL_OK)
        result = store_data(lock, payload_label(lock->client->identity, text, data), true);
    return end_setting(lock, result);
}

int zkl_lock_set_data(zkl_lock *lock, const void *data, size_t size)
{
    int result = begin_setting(lock, false);
    if (result != ZKL_OK)
        return result;
    struct bytes bytes = {data, size};
    result = data || size == 0 ? check_size(size) : error_invalid("the data is NULL");
    if (result == ZKL_OK && text_equals(bytes, PAYLOAD_REVOKE))
        result = error_invalid("the data " PAYLOAD_REVOKE " would ask its own holder to let go");
    if (result == ZKL_OK)
        result = store_data(lock, bytes, false);
    return end_setting(lock, result);
}

int zkl_lock_set_weight(zkl_lock *lock, unsigned permits)
{
    int result = begin_setting(lock, false);
    if (result != ZKL_OK)
        return result;
    if (lock->permits == 0)
        result = error_invalid("only a semaphore has permits");
    else if (permits == 0 || permits > lock->permits)
        result = fault_set(thread_fault(), ZKL_EINVAL, "cannot take %u of %u permits", permits,
                           lock->permits);
    else
        lock->weight = (uint16_t)permits;
    return end_setting(lock, result);
}

int zkl_lock_set_max_hold(zkl_lock *lock, int64_t hold_ms, int64_t grace_ms)
{
    int result = begin_setting(lock, true);
    if (result != ZKL_OK)
        return result;
    if (hold_ms <= 0 || grace_ms < 0)
        return end_setting(
            lock,
            error_invalid("a maximum hold time must be positive, and its grace not negative"));
    lock->max_hold = milliseconds(hold_ms);
    lock->grace = milliseconds(grace_ms);
    return end_setting(lock, ZKL_OK);
}
