/* Looks addresses up in the library's debug information, and in the subject's layout. */
#include "verify/explore/names.h"

#include "system/symbols.h"

#include <inttypes.h>

static const struct library *library;

void names_use_library(const struct library *loaded) {
    library = loaded;
}

/* The file is only opened when something has to be shown. */
static const struct symbols *symbols_at(uintptr_t address, uint64_t *in_file) {
    static struct symbols symbols;
    static bool is_open;
    struct error error;
    if (!library || !library_file_address(address, in_file)) return NULL;
    if (!is_open) is_open = symbols_open(library->path, &symbols, &error);
    return is_open ? &symbols : NULL;
}

static const char *file_and_line(const struct source_place *place) {
    if (!place->file) return place->function ? place->function : "an unknown place";
    return text("%s:%u", basename(place->file), place->line);
}

/* What the C++ library's headers inline, such as std::atomic's members, is of no help to anybody.
 */
const char *name_of_code(uintptr_t pc) {
    uint64_t in_file = 0;
    const struct symbols *symbols = symbols_at(pc, &in_file);
    if (!symbols) return "";
    struct source_places places = symbols_places(symbols, in_file);
    size_t first = 0;
    while (first + 1 < places.count && places.at[first].file &&
           strstr(places.at[first].file, "/include/c++/"))
        first++;
    const char *inner = file_and_line(&places.at[first]);
    if (first + 1 == places.count) return inner;
    return text("%s, from %s", inner, file_and_line(&places.at[first + 1]));
}

const char *at_code(uintptr_t pc) {
    const char *name = name_of_code(pc);
    return *name ? text(" at %s", name) : "";
}

/* Offsets from the top of a stack and the like would mean little, but they tell variables apart. */
static const char *known_name(const void *address) {
    const char *name = execution.subject->name_of ? execution.subject->name_of(address) : NULL;
    if (name) return name;
    uint64_t in_file = 0, offset = 0;
    const struct symbols *symbols = symbols_at((uintptr_t)address, &in_file);
    if (symbols && (name = symbols_name(symbols, in_file, &offset)))
        return offset ? text("%s+%" PRIu64, name, offset) : name;
    unsigned thread = 0;
    size_t distance = 0;
    const char *region = fiber_region_of(address, &thread, &distance);
    if (!region) return NULL;
    if (thread == MAX_FIBERS) return text("%s+%zu", region, distance);
    return text("%s[%u]+%zu", region, thread, distance);
}

const char *name_of_address(const void *address) {
    const char *name = known_name(address);
    return name ? name : "other memory";
}

/* Linux maps libraries and its heap in this range, at addresses that change from run to run. */
const char *name_of_value(memory_value value) {
    uint64_t low = (uint64_t)value, high = (uint64_t)(value >> 64);
    if (high) return text("{%s, %s}", name_of_value(low), name_of_value(high));
    const char *name = known_name((const void *)low); // NOLINT(performance-no-int-to-ptr)
    if (name) return text("&%s", name);
    if (low >> 46 == 1) return "(an address)";
    return text(low > UINT16_MAX ? "%#" PRIx64 : "%" PRIu64, low);
}

const char *name_of_access(enum operation_kind kind, enum origin origin) {
    if (kind == OP_READ || (kind == OP_LOAD && origin == ORIGIN_PLAIN)) return "plain read";
    if (kind == OP_WRITE || (kind == OP_STORE && origin == ORIGIN_PLAIN)) return "plain write";
    switch (kind) {
    case OP_LOAD: return "load";
    case OP_STORE: return "store";
    case OP_SWAP: return "compare-and-swap";
    case OP_WAIT: return "futex wait";
    case OP_ALLOCATE: return "allocation";
    case OP_FREE: return "freeing";
    default: return "read-modify-write";
    }
}

const char *access_in_words(struct access access) {
    return text("thread %u's %s%s", access.thread, name_of_access(access.kind, ORIGIN_ATOMIC),
                at_code(access.pc));
}

const char *name_of_order(enum order order, enum origin origin) {
    static const char *const orders[] = {
        [ORDER_RELAXED] = "relaxed",  [ORDER_CONSUME] = "consume", [ORDER_ACQUIRE] = "acquire",
        [ORDER_RELEASE] = "release",  [ORDER_ACQ_REL] = "acq_rel", [ORDER_SEQ_CST] = "seq_cst",
        [ORDER_FULL] = "full barrier"};
    switch (origin) {
    case ORIGIN_LIBRARY: return "in the C library";
    case ORIGIN_PLAIN: return "not atomic";
    case ORIGIN_VOLATILE: return "volatile";
    case ORIGIN_ASSEMBLY: return "assembly";
    default: return orders[order];
    }
}
