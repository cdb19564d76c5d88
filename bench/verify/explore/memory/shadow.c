/* A hash table of 8-byte words, each with its bytes' locations and a list of accesses. */
#include "verify/explore/memory/shadow.h"

#include "simulator/fibers.h"
#include "verify/explore/memory/order_table.h"

enum { WORD_SLOTS = 1 << 20, MOST_WORDS = WORD_SLOTS / 2, MOST_RECORDS = 1 << 21 };
enum { MOST_LOCATIONS = 1 << 17, MOST_LESSONS = 256, MOST_FREED_BYTES = 64 << 10 };
static const uintptr_t QUEUE_BIT = (uintptr_t)1 << 62;

/* Most accesses need to look at only one or two of a word's lists. */
enum list { PLAIN_WRITES, PLAIN_READS, ATOMICS, LISTS };

struct record {
    struct access access;
    uint32_t next;
    uint8_t bytes; /* A bit for each byte of the word that it touched. */
};

/* Index 0 of `records` and of `locations` means none. */
struct word {
    uintptr_t number;
    uint32_t generation, first_records[LISTS];
    uint32_t locations[8];
    uint32_t earlier_slot;             /* Of the word that came into use before it. */
    uint8_t plain_bytes, atomic_bytes; /* A bit for each byte that such a write has touched. */
};

static struct {
    struct word *words;
    struct record *records;
    struct location *locations;
    uint32_t generation, last_slot, word_count, record_count, first_spare, location_count;
} shadow;

static struct span { uintptr_t start, end; } lessons[LESSONS][MOST_LESSONS];
static unsigned lesson_counts[LESSONS];

enum shadow_problem shadow_problem;

void lessons_forget(void) {
    memset(lesson_counts, 0, sizeof lesson_counts);
}

static struct span span_of(const void *address, size_t size) {
    return (struct span){(uintptr_t)address, (uintptr_t)address + size};
}

static bool overlap(struct span a, struct span b) {
    return a.start < b.end && b.start < a.end;
}

static struct span joined(struct span a, struct span b) {
    return (struct span){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}

static struct span widened_by(enum lesson lesson, struct span span) {
    for (unsigned i = 0; i < lesson_counts[lesson]; i++)
        if (overlap(span, lessons[lesson][i])) span = joined(span, lessons[lesson][i]);
    return span;
}

static bool learn(enum lesson lesson, struct span span) {
    for (unsigned i = 0; i < lesson_counts[lesson]; i++)
        if (lessons[lesson][i].start <= span.start && span.end <= lessons[lesson][i].end)
            return false;
    if (lesson_counts[lesson] == MOST_LESSONS) {
        shadow_problem = SHADOW_FULL;
        return false;
    }
    lessons[lesson][lesson_counts[lesson]++] = span;
    return true;
}

bool lesson_learn(enum lesson lesson, const void *address, size_t size) {
    return learn(lesson, span_of(address, size));
}

bool lesson_applies(enum lesson lesson, const void *address, size_t size) {
    for (unsigned i = 0; i < lesson_counts[lesson]; i++)
        if (overlap(span_of(address, size), lessons[lesson][i])) return true;
    return false;
}

void shadow_reset(void) {
    if (!shadow.words) {
        shadow.words = (void *)map_near(0, WORD_SLOTS * sizeof(struct word));
        shadow.records = (void *)map_near(0, MOST_RECORDS * sizeof(struct record));
        shadow.locations = (void *)map_near(0, MOST_LOCATIONS * sizeof(struct location));
    }
    shadow.generation++;
    shadow.word_count = shadow.first_spare = 0;
    shadow.record_count = shadow.location_count = 1;
    shadow_problem = SHADOW_FINE;
}

/* The words of one page are neighbours in the table too, so that little of it is ever touched. */
static struct word *word_at(uintptr_t address) {
    uintptr_t number = address / 8, slot = number + ((number / 512) * 0x9e3779b97f4a7c15 >> 40);
    for (;; slot += 513) {
        struct word *word = &shadow.words[slot % WORD_SLOTS];
        if (word->generation == shadow.generation && word->number == number) return word;
        if (word->generation == shadow.generation) continue;
        if (++shadow.word_count >= MOST_WORDS) shadow_problem = SHADOW_FULL;
        *word = (struct word){
            .number = number, .generation = shadow.generation, .earlier_slot = shadow.last_slot};
        shadow.last_slot = slot % WORD_SLOTS;
        return word;
    }
}

static void set_locations(struct span span, uint32_t index) {
    struct word *word = NULL;
    for (uintptr_t at = span.start; at < span.end; at++) {
        if (!word || at % 8 == 0) word = word_at(at);
        word->locations[at % 8] = index;
    }
}

static struct span span_of_location(uint32_t index) {
    return span_of(shadow.locations[index].address, shadow.locations[index].size);
}

static struct location *new_location(struct span span, bool has_memory) {
    char *address = (char *)span.start; // NOLINT(performance-no-int-to-ptr)
    uint32_t size = (uint32_t)(span.end - span.start);
    if (shadow.location_count == MOST_LOCATIONS) {
        shadow_problem = SHADOW_FULL;
        return NULL;
    }
    struct location *location = &shadow.locations[shadow.location_count];
    graph_start_location(location, address, size, has_memory ? memory_read(address, size) : 0);
    set_locations(span, shadow.location_count++);
    return location;
}

/* The span grown by every location that has a byte in it. */
static struct span with_overlapping(struct span span, bool *any) {
    struct span all = span;
    struct word *word = NULL;
    for (uintptr_t at = span.start; at < span.end; at++) {
        if (!word || at % 8 == 0) word = word_at(at);
        if (!word->locations[at % 8]) continue;
        all = joined(all, span_of_location(word->locations[at % 8]));
        *any = true;
    }
    return all;
}

struct location *shadow_location(void *address, uint32_t size) {
    struct span span = widened_by(LESSON_ONE_LOCATION, span_of(address, size));
    uint32_t index = word_at(span.start)->locations[span.start % 8];
    struct location *location = &shadow.locations[index];
    if (index && (uintptr_t)location->address == span.start &&
        location->size == span.end - span.start) {
        if (memory_read(location->address, location->size) == location->newest->value)
            return location;
        return new_location(span, true);
    }
    bool overlaps = false;
    span = with_overlapping(span, &overlaps);
    if (span.end - span.start > sizeof(memory_value))
        shadow_problem = SHADOW_TOO_WIDE;
    else if (!overlaps)
        return new_location(span, true);
    else
        shadow_problem = learn(LESSON_ONE_LOCATION, span) ? SHADOW_LEARNED : SHADOW_FULL;
    return NULL;
}

struct location *shadow_queue(void *word) {
    uintptr_t address = (uintptr_t)word ^ QUEUE_BIT;
    uint32_t index = word_at(address)->locations[address % 8];
    if (index) return &shadow.locations[index];
    return new_location((struct span){address, address + 1}, false);
}

static bool is_plain(enum operation_kind kind) {
    return kind == OP_READ || kind == OP_WRITE || kind == OP_FREE;
}

static bool only_reads(enum operation_kind kind) {
    return kind == OP_READ || kind == OP_LOAD;
}

bool access_is_over(const struct access *access, unsigned thread) {
    const struct graph_thread *state = &graph.threads[thread];
    const struct vector_clock *known = order_table ? &state->happens_before : &state->depends_on;
    return known->at[access->thread] >= access->tick;
}

static bool races(const struct access *earlier, const struct access *access) {
    if (earlier->kind == OP_FREE) return true;
    if (earlier->thread == access->thread) return false;
    if (!is_plain(earlier->kind) && !is_plain(access->kind)) return false;
    if (only_reads(earlier->kind) && only_reads(access->kind)) return false;
    if (access->kind == OP_FREE && !is_plain(earlier->kind))
        return !access_is_over(earlier, access->thread);
    return graph.threads[access->thread].happens_before.at[earlier->thread] < earlier->tick;
}

static const struct access *find_race(const struct word *word, enum list list,
                                      const struct access *access, uint8_t bytes) {
    for (uint32_t at = word->first_records[list]; at; at = shadow.records[at].next) {
        const struct record *record = &shadow.records[at];
        if (record->bytes & bytes && races(&record->access, access)) return &record->access;
    }
    return NULL;
}

/* Whatever would race with an access that a plain write covers will also race with that write. */
static void forget_covered(struct word *word, enum list list, uint8_t bytes) {
    for (uint32_t *link = &word->first_records[list]; *link;) {
        uint32_t index = *link;
        struct record *record = &shadow.records[index];
        if (record->bytes & ~bytes) {
            link = &record->next;
            continue;
        }
        *link = record->next;
        record->next = shadow.first_spare;
        shadow.first_spare = index;
    }
}

/* It replaces the thread's last access of the same kind to the same bytes. */
static void add_record(struct word *word, enum list list, const struct access *access,
                       uint8_t bytes) {
    for (uint32_t at = word->first_records[list]; at; at = shadow.records[at].next) {
        struct record *record = &shadow.records[at];
        if (record->access.thread != access->thread || record->bytes != bytes ||
            only_reads(record->access.kind) != only_reads(access->kind))
            continue;
        record->access = *access;
        return;
    }
    uint32_t index = shadow.first_spare;
    if (index) shadow.first_spare = shadow.records[index].next;
    if (!index) index = shadow.record_count++;
    if (shadow.record_count == MOST_RECORDS) shadow_problem = SHADOW_FULL;
    shadow.records[index] = (struct record){*access, word->first_records[list], bytes};
    word->first_records[list] = index;
}

static const struct access *access_word(struct word *word, const struct access *access,
                                        uint8_t bytes) {
    enum list own = !is_plain(access->kind)   ? ATOMICS
                    : access->kind == OP_READ ? PLAIN_READS
                                              : PLAIN_WRITES;
    const struct access *other = find_race(word, PLAIN_WRITES, access, bytes);
    if (!other && !only_reads(access->kind)) other = find_race(word, PLAIN_READS, access, bytes);
    if (!other && own != ATOMICS) other = find_race(word, ATOMICS, access, bytes);
    if (other) return other;
    for (enum list list = PLAIN_WRITES; own == PLAIN_WRITES && list < LISTS; list++)
        forget_covered(word, list, bytes);
    add_record(word, own, access, bytes);
    if (!only_reads(access->kind))
        *(own == ATOMICS ? &word->atomic_bytes : &word->plain_bytes) |= bytes;
    return NULL;
}

bool shadow_is_written(const void *address, size_t size, bool or_atomic) {
    for (uintptr_t at = (uintptr_t)address; at < (uintptr_t)address + size; at++) {
        const struct word *word = word_at(at);
        if ((word->plain_bytes | (or_atomic ? word->atomic_bytes : 0)) >> at % 8 & 1) return true;
    }
    return false;
}

/* It goes through the words that are in use, which are fewer than those of a large block. */
static const struct access *free_used_words(const struct access *access, struct span span) {
    uint32_t slot = shadow.last_slot;
    for (uint32_t i = 0; i < shadow.word_count; i++, slot = shadow.words[slot].earlier_slot) {
        struct word *word = &shadow.words[slot];
        if (word->number * 8 < span.start || word->number * 8 >= span.end) continue;
        const struct access *other = access_word(word, access, UINT8_MAX);
        if (other) return other;
    }
    return NULL;
}

const struct access *shadow_access(struct access access, size_t size) {
    if (access.kind == OP_FREE && size > MOST_FREED_BYTES) {
        const char *rest = (const char *)access.address + MOST_FREED_BYTES;
        const struct access *other =
            free_used_words(&access, span_of(rest, size - MOST_FREED_BYTES));
        if (other) return other;
        size = MOST_FREED_BYTES;
    }
    struct span span = span_of(access.address, size);
    for (uintptr_t at = span.start; at < span.end && !shadow_problem; at = (at | 7) + 1) {
        unsigned first = at % 8, end = span.end - at < 8 - first ? (unsigned)(span.end % 8) : 8;
        struct word *word = word_at(at);
        const struct access *other =
            access_word(word, &access, (uint8_t)((1 << end) - (1 << first)));
        if (other) return other;
        for (unsigned i = first; access.kind == OP_WRITE && i < end; i++)
            if (word->locations[i]) set_locations(span_of_location(word->locations[i]), 0);
    }
    return NULL;
}

uint32_t shadow_word_count(void) {
    return shadow.word_count;
}

unsigned shadow_locations(struct location **locations, unsigned most) {
    unsigned count = 0;
    for (uint32_t index = 1; index < shadow.location_count; index++) {
        uintptr_t address = (uintptr_t)shadow.locations[index].address;
        if (word_at(address)->locations[address % 8] != index) continue;
        if (count++ < most) locations[count - 1] = &shadow.locations[index];
    }
    return count;
}

void shadow_visit_accesses(void (*visit)(const struct access *, const char *word, uint8_t bytes)) {
    uint32_t slot = shadow.last_slot;
    for (uint32_t i = 0; i < shadow.word_count; i++, slot = shadow.words[slot].earlier_slot) {
        const struct word *word = &shadow.words[slot];
        const char *address = (const char *)(word->number * 8); // NOLINT(*-no-int-to-ptr)
        for (enum list list = PLAIN_WRITES; list < LISTS; list++)
            for (uint32_t at = word->first_records[list]; at; at = shadow.records[at].next)
                visit(&shadow.records[at].access, address, shadow.records[at].bytes);
    }
}
