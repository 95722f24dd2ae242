#include "core/view.h"

#include <stdlib.h>
#include <string.h>

static int by_number(const void *a, const void *b)
{
    int32_t left = ((const struct rival *)a)->name.sequence;
    int32_t right = ((const struct rival *)b)->name.sequence;
    return (left > right) - (left < right);
}

static int by_serial(const void *a, const void *b)
{
    uint32_t left = ((const struct rival *)a)->name.serial;
    uint32_t right = ((const struct rival *)b)->name.serial;
    return (left > right) - (left < right);
}

/* Any of our names must fit, since a writer's is replaced by that of its read node. */
static size_t room_for(const char *text)
{
    size_t size = strlen(text) + 1;
    return size > NAME_SIZE ? size : NAME_SIZE;
}

/* Rivals fill the array from its start, and own nodes from its end. */
static void add(struct view *view, struct rival rival, uint64_t session, bool unnumbered)
{
    /* Only our own names are sure to bear a number that the parent has given out. */
    if (rival.name.ours && rival.name.sequence != SEQUENCE_SPENT &&
        rival.name.sequence > view->covered)
        view->covered = rival.name.sequence;
    if (rival.name.ours && rival.name.session == session) {
        *--view->own = rival;
        view->own_count++;
        return;
    }
    view->has_locks |= rival.name.dialect != DIALECT_UNKNOWN && rival.name.access != ACCESS_PERMIT;
    if (unnumbered)
        rival.name.sequence = PLACE_OF_THEIR_LEASES;
    if (!rival.name.ours && rival.name.dialect != DIALECT_UNKNOWN)
        view->dialects |= 1U << rival.name.dialect;
    view->rivals[view->count++] = rival;
}

bool view_load(struct view *view, const struct reply *listing, uint64_t session, bool unnumbered)
{
    size_t size = (listing->child_count + 1) * sizeof *view->rivals;
    for (size_t i = 0; i < listing->child_count; i++)
        size += room_for(listing->children[i]);
    *view = EMPTY_VIEW;
    view->rivals = malloc(size);
    if (!view->rivals)
        return false;

    view->own = view->rivals + listing->child_count;
    char *texts = (char *)view->own;
    for (size_t i = 0; i < listing->child_count; i++) {
        struct rival rival = {.presence = PRESENT, .text = texts};
        view->has_leases |= strcmp(listing->children[i], &CURATOR_LEASES[1]) == 0;
        if (!name_parse(listing->children[i], &rival.name) && !unnumbered) {
            view->has_kazoo_leases |= rival.name.dialect == DIALECT_KAZOO;
            continue;
        }
        stpcpy(texts, listing->children[i]);
        texts += room_for(texts);
        add(view, rival, session, unnumbered);
    }
    if (unnumbered && view->has_leases)
        view->dialects |= 1U << DIALECT_CURATOR;
    if (unnumbered)
        view->covered = PLACE_OF_OUR_LEASES;
    qsort(view->rivals, view->count, sizeof *view->rivals, by_number);
    qsort(view->own, view->own_count, sizeof *view->own, by_serial);
    return true;
}

void view_clear(struct view *view)
{
    free(view->rivals);
    *view = EMPTY_VIEW;
}

bool rival_obstructs(const struct rival *rival, int32_t place, enum access access)
{
    return rival->presence != GONE && rival->name.sequence <= place &&
           (access != ACCESS_SHARED || rival->name.access != ACCESS_SHARED);
}

size_t view_count_ahead(struct view *view, int32_t place, enum access access,
                        struct rival **nearest)
{
    while (view->front < view->count && view->rivals[view->front].presence == GONE)
        view->front++;
    size_t count = 0;
    for (size_t i = view->front; i < view->count && view->rivals[i].name.sequence <= place; i++) {
        if (rival_obstructs(&view->rivals[i], place, access)) {
            *nearest = &view->rivals[i];
            count++;
        }
    }
    return count;
}

static bool share_a_turn(const struct node_name *one, const struct node_name *next)
{
    return (one->access == ACCESS_SHARED && next->access == ACCESS_SHARED) ||
           (one->ours && one->session == next->session);
}

size_t view_count_turns(const struct view *view, int32_t place)
{
    const struct node_name *last = NULL;
    size_t turns = 0;
    for (size_t i = view->front; i < view->count && view->rivals[i].name.sequence <= place; i++) {
        if (view->rivals[i].presence == GONE)
            continue;
        turns += !last || !share_a_turn(last, &view->rivals[i].name);
        last = &view->rivals[i].name;
    }
    return turns;
}

bool view_has_any_behind(const struct view *view, int32_t place)
{
    return view->count > 0 && view->rivals[view->count - 1].name.sequence > place;
}

unsigned view_other_limit(const struct view *view, int32_t place, unsigned permits)
{
    for (size_t i = view->front; i < view->count && view->rivals[i].name.sequence <= place; i++) {
        const struct rival *rival = &view->rivals[i];
        if (rival->presence == PRESENT && rival->name.permits != 0 &&
            rival->name.permits != permits)
            return rival->name.permits;
    }
    return 0;
}

struct rival *view_find(struct view *view, const char *text)
{
    for (size_t i = view->front; i < view->count; i++) {
        if (view->rivals[i].presence == PRESENT && strcmp(view->rivals[i].text, text) == 0)
            return &view->rivals[i];
    }
    return NULL;
}

static bool is_match(const struct rival *own, const struct node_name *wanted)
{
    return own->presence == PRESENT && own->name.access == wanted->access &&
           own->name.sequence != SEQUENCE_SPENT &&
           (wanted->sequence == SEQUENCE_NONE || own->name.sequence == wanted->sequence);
}

const struct rival *view_take_own(struct view *view, const struct node_name *wanted)
{
    struct rival key = {.name = *wanted};
    struct rival *own = NULL;
    if (view->own_count > 0)
        own = bsearch(&key, view->own, view->own_count, sizeof *view->own, by_serial);
    if (!own)
        return NULL;
    while (own > view->own && by_serial(own - 1, &key) == 0)
        own--;
    for (; own < view->own + view->own_count && by_serial(own, &key) == 0; own++) {
        if (is_match(own, wanted)) {
            own->presence = GONE;
            return own;
        }
    }
    return NULL;
}

bool rival_names_heir(const struct rival *rival, char name[NAME_SIZE])
{
    struct node_name heir = rival->name;
    heir.access = ACCESS_SHARED;
    return rival->name.access == ACCESS_EXCLUSIVE && heir.may_downgrade &&
           dialect_supports(heir.dialect, ACCESS_SHARED) && name_format(&heir, name) > 0;
}

/* A writer that downgrades makes its read node before it deletes its write node. Ours say in their
 * name whether they might, and the read node's name follows from theirs. */
void view_remove(struct rival *rival)
{
    bool writer = rival->name.access == ACCESS_EXCLUSIVE;
    if (!writer || (rival->name.ours && !rival->name.may_downgrade)) {
        rival->presence = GONE;
        return;
    }
    if (!rival_names_heir(rival, rival->text))
        rival->presence = UNKNOWN_HEIR;
    rival->name.access = ACCESS_SHARED;
}

void view_remove_ahead_of(struct view *view, const struct rival *holder)
{
    while (view->rivals[view->front].name.sequence < holder->name.sequence)
        view->rivals[view->front++].presence = GONE;
}
