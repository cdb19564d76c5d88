/* Writes and reads the three columns. Each is a list that semicolons separate:
 *   worst_locks  PROCESS|ADDRESS|PROGRAM|VARIABLE
 *   frames       NAME
 *   stacks       NANOSECONDSns LOCK FRAME...
 * The last has the numbers of the others, from 1. Lock 0 stands for the other locks. */
#include "record/site_waits.h"

#include "record/records.h"
#include "system/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PROGRAM = 60, LONGEST_VARIABLE = 200, BYTES_WITHOUT_FRAMES = 30 };
/* This leaves each lock a stack without frames, and a spreadsheet its apostrophe. */
enum { COLUMN_BYTES = MAX_FIELD_BYTES - (MOST_NAMED_LOCKS + 2) * BYTES_WITHOUT_FRAMES };

struct named_locks {
    ARRAY_OF(const struct named_lock *);
};

bool site_is_sampled(const struct site *site) {
    return site->at[S_SAMPLED].text && same_name(site->at[S_SAMPLED].text, "yes");
}

int compare_locks(const struct named_lock *a, const struct named_lock *b) {
    if (!a || !b) return !b - !a;
    if (a->process != b->process) return a->process < b->process ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static int by_frames_and_lock(const void *first, const void *second) {
    const struct site_wait *a = first, *b = second;
    for (size_t i = 0; i < a->frames.count && i < b->frames.count; i++) {
        int order = strcmp(a->frames.at[i], b->frames.at[i]);
        if (order) return order;
    }
    if (a->frames.count != b->frames.count) return a->frames.count < b->frames.count ? -1 : 1;
    return compare_locks(a->lock, b->lock);
}

static int longest_first(const void *first, const void *second) {
    const struct site_wait *a = first, *b = second;
    if (a->wait_ns != b->wait_ns) return a->wait_ns > b->wait_ns ? -1 : 1;
    return by_frames_and_lock(a, b);
}

struct site_waits site_waits_merged(struct site_waits waits) {
    struct site_waits merged = {0};
    for (size_t i = 0; i < waits.count; i++)
        if (waits.at[i].wait_ns >= 1) ARRAY_ADD(&merged, waits.at[i]);
    if (merged.count == 0) return merged;
    qsort(merged.at, merged.count, sizeof *merged.at, by_frames_and_lock);
    size_t last = 0;
    for (size_t i = 1; i < merged.count; i++) {
        if (by_frames_and_lock(&merged.at[last], &merged.at[i]) == 0)
            merged.at[last].wait_ns += merged.at[i].wait_ns;
        else
            merged.at[++last] = merged.at[i];
    }
    merged.count = last + 1;
    qsort(merged.at, merged.count, sizeof *merged.at, longest_first);
    return merged;
}

static const char *without_any(const char *name, const char *separators) {
    char *copy = text("%s", name);
    for (char *at = copy; (at = strpbrk(at, separators));) *at = ':';
    return copy;
}

static const char *lock_as_stored(const struct named_lock *lock) {
    const char *program = text_printable(text("%.*s", LONGEST_PROGRAM, lock->program));
    const char *variable =
        text_printable(text("%.*s", LONGEST_VARIABLE, lock->variable ? lock->variable : ""));
    return text("%ld|0x%" PRIx64 "|%s|%s", lock->process, lock->address, without_any(program, ";|"),
                without_any(variable, ";|"));
}

/* A column as it is being written. */
struct list {
    struct words items;
    size_t bytes;
};

static size_t add_item(struct list *list, const char *item) {
    words_add(&list->items, item);
    list->bytes += strlen(item) + 1;
    return list->items.count;
}

static size_t number_of(struct list *list, const char *item) {
    for (size_t i = 0; i < list->items.count; i++)
        if (strcmp(list->items.at[i], item) == 0) return i + 1;
    return add_item(list, item);
}

static const char *list_as_stored(struct list list) {
    return list.items.count ? words_join(list.items, ";") : NULL;
}

struct lists {
    struct list locks, frames, stacks;
};

static void add_wait(struct lists *lists, const struct site_wait *wait) {
    size_t lock = wait->lock ? number_of(&lists->locks, lock_as_stored(wait->lock)) : 0;
    struct words parts = {0};
    words_add(&parts, text("%.0fns %zu", floor(wait->wait_ns), lock));
    for (size_t i = 0; i < wait->frames.count; i++)
        words_add(&parts,
                  text("%zu", number_of(&lists->frames, without_any(wait->frames.at[i], ";"))));
    add_item(&lists->stacks, words_join(parts, " "));
}

static const struct named_lock *worst_lock(struct site_waits waits) {
    struct site_waits by_lock = {0};
    for (size_t i = 0; i < waits.count; i++)
        if (waits.at[i].lock)
            ARRAY_ADD(&by_lock, (struct site_wait){waits.at[i].wait_ns, waits.at[i].lock});
    by_lock = site_waits_merged(by_lock);
    return by_lock.count ? by_lock.at[0].lock : NULL;
}

void site_waits_store(struct site *site, struct site_waits waits) {
    struct lists lists = {0};
    struct site_waits without_frames = {0};
    waits = site_waits_merged(waits);
    for (const struct site_wait *wait = waits.at; wait < waits.at + waits.count; wait++) {
        struct lists longer = lists;
        if (wait->frames.count) add_wait(&longer, wait);
        if (wait->frames.count && longer.frames.bytes <= COLUMN_BYTES &&
            longer.stacks.bytes <= COLUMN_BYTES)
            lists = longer;
        else if (wait->lock)
            ARRAY_ADD(&without_frames, (struct site_wait){wait->wait_ns, wait->lock});
    }
    without_frames = site_waits_merged(without_frames);
    for (size_t i = 0; i < without_frames.count; i++) add_wait(&lists, &without_frames.at[i]);
    site->at[S_WORST_LOCKS].text = list_as_stored(lists.locks);
    site->at[S_FRAMES].text = list_as_stored(lists.frames);
    site->at[S_STACKS].text = list_as_stored(lists.stacks);
    const struct named_lock *worst = worst_lock(waits);
    if (!worst) return;
    site->at[S_VARIABLE].text = worst->variable;
    site->at[S_PROCESS].text = text("%s %ld", text_printable(worst->program), worst->process);
}

static struct words items_of(const struct site *site, enum site_column column) {
    const char *list = site->at[column].text;
    return list ? words_split(list, ';') : (struct words){0};
}

static bool read_locks(const struct site *site, struct named_locks *locks, struct error *error) {
    struct words items = items_of(site, S_WORST_LOCKS);
    for (size_t i = 0; i < items.count; i++) {
        struct words parts = words_split(items.at[i], '|');
        if (parts.count != 4)
            return fail(error, "column %s: '%.80s' is not PROCESS|ADDRESS|PROGRAM|VARIABLE",
                        site_columns[S_WORST_LOCKS].name, text_printable(items.at[i]));
        struct named_lock *lock = pool_alloc(1, sizeof *lock);
        *lock = (struct named_lock){strtol(parts.at[0], NULL, 10), strtoull(parts.at[1], NULL, 16),
                                    parts.at[2], *parts.at[3] ? parts.at[3] : NULL};
        ARRAY_ADD(locks, lock);
    }
    return true;
}

/* Reads a whole number up to `most`, and the spaces after it. */
static bool read_number(const char **rest, uint64_t most, uint64_t *number) {
    char *end = NULL;
    if (**rest < '0' || **rest > '9') return false;
    *number = strtoull(*rest, &end, 10);
    *rest = end + strspn(end, " ");
    return *number <= most;
}

static bool read_wait(const char *rest, struct named_locks locks, struct words frames,
                      struct site_wait *wait) {
    uint64_t ns = 0, number = 0;
    if (!read_number(&rest, INT64_MAX, &ns) || strncmp(rest, "ns ", 3) != 0) return false;
    rest += 3;
    if (!read_number(&rest, locks.count, &number)) return false;
    *wait = (struct site_wait){(double)ns, number ? locks.at[number - 1] : NULL};
    while (*rest) {
        if (!read_number(&rest, frames.count, &number) || number == 0) return false;
        words_add(&wait->frames, frames.at[number - 1]);
    }
    return true;
}

static bool read_waits(const struct site *site, struct site_waits *waits, struct error *error) {
    struct named_locks locks = {0};
    struct words frames = items_of(site, S_FRAMES), stacks = items_of(site, S_STACKS);
    if (!read_locks(site, &locks, error)) return false;
    for (size_t i = 0; i < stacks.count; i++) {
        struct site_wait wait;
        if (!read_wait(stacks.at[i], locks, frames, &wait))
            return fail(error,
                        "column %s: '%.80s' is not a time, and the numbers of a lock and of "
                        "frames that the row has",
                        site_columns[S_STACKS].name, text_printable(stacks.at[i]));
        ARRAY_ADD(waits, wait);
    }
    return true;
}

bool site_waits_are_sound(const struct site *site, struct error *error) {
    return read_waits(site, &(struct site_waits){0}, error);
}

struct site_waits site_waits_of(const struct site *site) {
    struct site_waits waits = {0};
    struct error refused_by_reader;
    read_waits(site, &waits, &refused_by_reader);
    ARRAY_ADD(&waits, (struct site_wait){INFINITY});
    double rest_ns = site->at[S_WAIT].number;
    for (struct site_wait *wait = waits.at; wait < waits.at + waits.count; wait++) {
        wait->wait_ns = fmin(wait->wait_ns, rest_ns);
        rest_ns -= wait->wait_ns;
        if (wait->frames.count == 0) words_add(&wait->frames, site->at[S_SITE].text);
    }
    /* Each time was rounded down. */
    struct site_wait *rest = &waits.at[waits.count - 1];
    if (waits.count > 1 && rest->wait_ns <= (double)waits.count) {
        waits.at[0].wait_ns += rest->wait_ns;
        waits.count--;
    }
    return site_waits_merged(waits);
}
