/* Looks up the frames of a stack, with the calls that were inlined into each, and passes over the
 * wrappers and the languages' own libraries. */
#include "program/site_names.h"

#include "program/function_names.h"
#include "system/memory.h"
#include "system/random.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_NAME = 300, LONGEST_FUNCTION = 2000, BUCKETS = 256 };

struct place {
    struct source_place source;
    const char *short_name; /* or NULL */
    bool is_library;
};

/* The innermost place comes first. */
struct named_frame {
    struct file_address address;
    ARRAY_OF(struct place);
    struct named_frame *next;
};

struct named_module {
    const char *path;
    struct symbols symbols; /* It has no module if the file cannot be read. */
    bool has_own_c_library; /* It is linked statically. */
    struct named_frame *buckets[BUCKETS];
};

static struct named_module *module_named(struct site_namer *namer, const char *path) {
    for (size_t i = 0; i < namer->modules.count; i++)
        if (strcmp(namer->modules.at[i]->path, path) == 0) return namer->modules.at[i];
    struct named_module *module = pool_alloc(1, sizeof *module);
    struct error unreadable; /* Its frames then go by their offsets. */
    module->path = path;
    if (*path) symbols_open(path, &module->symbols, &unreadable);
    module->has_own_c_library =
        module->symbols.module && symbols_define(&module->symbols, "__libc_start_main");
    ARRAY_ADD(&namer->modules, module);
    return module;
}

void site_namer_close(struct site_namer *namer) {
    for (size_t i = 0; i < namer->modules.count; i++)
        if (namer->modules.at[i]->symbols.module) symbols_close(&namer->modules.at[i]->symbols);
}

/* Nobody sees the lines of the C library, and they are slow to unpack. */
static struct source_places source_of(const struct named_module *module, uint64_t address) {
    if (module->symbols.module && !is_library_module(module->path))
        return symbols_places(&module->symbols, address);
    struct source_places places = {0};
    uint64_t offset = 0;
    const char *name =
        module->symbols.module ? symbols_name(&module->symbols, address, &offset) : NULL;
    ARRAY_ADD(&places, (struct source_place){name});
    return places;
}

static const struct named_frame *frame_named(struct site_namer *namer, struct file_address at) {
    struct named_module *module = module_named(namer, at.module ? at.module : "");
    struct named_frame **bucket = &module->buckets[mix_bits(at.address) % BUCKETS];
    for (const struct named_frame *known = *bucket; known; known = known->next)
        if (known->address.address == at.address) return known;
    struct named_frame *frame = pool_alloc(1, sizeof *frame);
    *frame = (struct named_frame){at, .next = *bucket};
    *bucket = frame;
    struct source_places sources = source_of(module, at.address);
    for (const struct source_place *source = sources.at; source < sources.at + sources.count;
         source++) {
        struct place place = {*source};
        if (source->function) place.short_name = short_function_name(source->function);
        place.is_library = is_library_module(module->path) ||
                           (source->file && is_library_source(source->file)) ||
                           (place.short_name && is_library_function(place.short_name)) ||
                           (place.short_name && !source->file && module->has_own_c_library &&
                            is_in_c_library(place.short_name));
        ARRAY_ADD(frame, place);
    }
    return frame;
}

static const char *printable_part(const char *string, int most_bytes) {
    return text_printable(text("%.*s", most_bytes, string));
}

static const char *place_in_words(const struct named_frame *frame, const struct place *place) {
    const char *file = place->source.file, *module = frame->address.module;
    const char *name = printable_part(basename(file     ? file
                                               : module ? module
                                                        : "unknown"),
                                      LONGEST_NAME);
    const char *where = file ? text("%s:%u", name, place->source.line)
                             : text("%s+0x%" PRIx64, name, frame->address.address);
    if (!place->short_name) return where;
    return text("%s (%s)", printable_part(place->short_name, LONGEST_NAME), where);
}

static bool same_function(const struct place *a, const struct place *b) {
    const char *one = a->source.function, *other = b->source.function;
    return one == other || (one && other && strcmp(one, other) == 0);
}

/* Which of the holder's inlined calls both took and released the lock? From the outside in, the two
 * addresses share their calls up to that one. After a tail call, only the frame itself is known. */
static size_t holding_level(struct site_namer *namer, const struct site_path *path) {
    const struct named_frame *taken = frame_named(namer, path->stack.at[path->holder - 1]);
    size_t level = taken->count - 1;
    if (!path->release.module) {
        while (level > 0 && taken->at[level].is_library) level--;
        return level;
    }
    const struct named_frame *released = frame_named(namer, path->release);
    for (size_t other = released->count - 1; level > 0 && other > 0; level--, other--) {
        bool is_same_call = taken->at[level].source.line == released->at[other].source.line;
        if (!is_same_call || !same_function(&taken->at[level - 1], &released->at[other - 1])) break;
    }
    return level;
}

void learn_wrappers(struct site_namer *namer, const struct site_path *path) {
    for (size_t i = 0; i < path->holder; i++) {
        const struct named_frame *frame = frame_named(namer, path->stack.at[i]);
        size_t levels = i + 1 < path->holder ? frame->count : holding_level(namer, path);
        for (const struct place *place = frame->at; place < frame->at + levels; place++)
            if (!place->is_library) words_add_once(&namer->wrappers, place_in_words(frame, place));
    }
}

static void describe(const struct named_frame *frame, const struct place *place, union value *at) {
    at[S_SITE].text = place_in_words(frame, place);
    at[S_OFFSET].text = text("0x%" PRIx64, frame->address.address);
    if (frame->address.module)
        at[S_MODULE].text = printable_part(frame->address.module, MODULE_NAME_BYTES);
    if (place->source.function)
        at[S_FUNCTION].text = printable_part(place->source.function, LONGEST_FUNCTION);
    if (!place->source.file) return;
    at[S_FILE].text = printable_part(place->source.file, MODULE_NAME_BYTES);
    at[S_LINE].number = place->source.line;
}

/* When no place is the user's, the first that was looked at is the best that we have. */
size_t name_site(struct site_namer *namer, const struct site_path *path, struct site *site) {
    site->at[S_SITE].text = "(other sites)";
    if (path->stack.count == 0) return 0;
    size_t first = path->holder ? path->holder - 1 : 0;
    size_t first_level = path->holder ? holding_level(namer, path) : 0;
    for (size_t i = first; i < path->stack.count; i++) {
        const struct named_frame *frame = frame_named(namer, path->stack.at[i]);
        for (size_t level = i == first ? first_level : 0; level < frame->count; level++) {
            const struct place *place = &frame->at[level];
            if (place->is_library ||
                (!path->holder && words_have(namer->wrappers, place_in_words(frame, place))))
                continue;
            describe(frame, place, site->at);
            return i + 1;
        }
    }
    const struct named_frame *frame = frame_named(namer, path->stack.at[first]);
    describe(frame, &frame->at[first_level], site->at);
    return first + 1;
}

struct words name_frames(struct site_namer *namer, struct call_stack stack) {
    struct words names = {0};
    for (size_t i = stack.count; i-- > 0;) {
        const struct named_frame *frame = frame_named(namer, stack.at[i]);
        for (size_t level = frame->count; level-- > 0;) {
            const struct place *place = &frame->at[level];
            if (!place->is_library) words_add(&names, place_in_words(frame, place));
        }
    }
    return names;
}

const char *name_library_call(struct site_namer *namer, struct call_stack stack) {
    static const char alias[] = "__libc_";
    const char *name = NULL;
    for (size_t i = 0; i < stack.count; i++) {
        const struct named_frame *frame = frame_named(namer, stack.at[i]);
        for (const struct place *place = frame->at; place < frame->at + frame->count; place++) {
            if (!place->is_library) return name;
            name = place->short_name ? place->short_name : basename(frame->address.module);
            if (strncmp(name, alias, strlen(alias)) == 0) name += strlen(alias);
            name = printable_part(name, LONGEST_NAME);
        }
    }
    return NULL;
}

enum lock_kind kind_of_futex(struct site_namer *namer, struct call_stack stack) {
    static const char *const parts[LOCK_KINDS] = {[LOCK_MUTEX] = "pthread_mutex_",
                                                  [LOCK_RWLOCK] = "pthread_rwlock_",
                                                  [LOCK_BARRIER] = "pthread_barrier_",
                                                  [LOCK_CONDITION] = "pthread_cond_",
                                                  [LOCK_SEMAPHORE] = "sem_"};
    for (size_t i = 0; i < stack.count; i++) {
        const struct named_frame *frame = frame_named(namer, stack.at[i]);
        if (frame->count == 0) break;
        const struct place *place = &frame->at[frame->count - 1];
        if (!place->is_library && i > 0) break;
        for (enum lock_kind kind = 0; place->short_name && kind < LOCK_KINDS; kind++)
            if (parts[kind] && strstr(place->short_name, parts[kind])) return kind;
    }
    return LOCK_FUTEX;
}

const char *name_variable(struct site_namer *namer, struct file_address variable) {
    if (!variable.module) return NULL;
    const struct symbols *symbols = &module_named(namer, variable.module)->symbols;
    uint64_t offset = 0;
    const char *name = symbols->module ? symbols_name(symbols, variable.address, &offset) : NULL;
    if (!name) return NULL;
    name = printable_part(short_function_name(name), LONGEST_NAME);
    return offset ? text("%s+0x%" PRIx64, name, offset) : name;
}
