/* The hooks that the compiler's thread instrumentation calls for every access and fence. */
#include "simulator/calls/models.h"

/* The compiler may add flags for lock elision above these bits. */
static uint8_t order_of(int order) {
    return (uint8_t)(order & 7);
}

static uint8_t update_order_of(int order) {
    if (!running->data->next_update_is_fence) return order_of(order);
    running->data->next_update_is_fence = false;
    return ORDER_FULL;
}

static void mark_full_fence(void) {
    running->data->next_update_is_fence = true;
}

static inline uint64_t swap(void *at, uint32_t size, memory_value from, void *from_at,
                            memory_value to, int order, int failure_order, bool is_weak) {
    uint8_t success = update_order_of(order);
    return PERFORM(.kind = OP_SWAP, .address = at, .size = size, .expected = from,
                   .expected_at = from_at, .operand = to, .order = success, .is_weak = is_weak,
                   .failure_order = success == ORDER_FULL ? success : order_of(failure_order));
}

/* clang has one hook for both kinds of compare-and-swap, so these two calls surround a weak one. */
static bool next_swap_is_weak;

static void mark_weak_swap(void) {
    next_swap_is_weak = true;
}

static bool has_swapped(void) {
    return !running->operation.fails && running->operation.operand == running->operation.expected;
}

/* Results of up to 8 bytes are returned as they come, so that each hook ends in a jump. */
#define NARROW(result) (result)
#define WIDE(result) ((result), running->operation.operand)

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define UPDATE(bits, type, returned, RESULT, name, how)                                            \
    static returned name##bits(type *at, type value, int order) {                                  \
        uint8_t full_order = update_order_of(order);                                               \
        return RESULT(PERFORM(.kind = OP_UPDATE, .update = how, .address = at, .size = bits / 8,   \
                              .operand = value, .order = full_order));                             \
    }

#define ATOMICS(bits, type, returned, RESULT)                                                      \
    UPDATE(bits, type, returned, RESULT, exchange, UPDATE_EXCHANGE)                                \
    UPDATE(bits, type, returned, RESULT, fetch_add, UPDATE_ADD)                                    \
    UPDATE(bits, type, returned, RESULT, fetch_sub, UPDATE_SUB)                                    \
    UPDATE(bits, type, returned, RESULT, fetch_and, UPDATE_AND)                                    \
    UPDATE(bits, type, returned, RESULT, fetch_or, UPDATE_OR)                                      \
    UPDATE(bits, type, returned, RESULT, fetch_xor, UPDATE_XOR)                                    \
    UPDATE(bits, type, returned, RESULT, fetch_nand, UPDATE_NAND)                                  \
    static returned load##bits(type *at, int order) {                                              \
        return RESULT(PERFORM(.kind = OP_LOAD, .address = at, .size = bits / 8,                    \
                              .order = order_of(order)));                                          \
    }                                                                                              \
    static void store##bits(type *at, type value, int order) {                                     \
        PERFORM(.kind = OP_STORE, .address = at, .size = bits / 8, .operand = value,               \
                .order = order_of(order));                                                         \
    }                                                                                              \
    static uint64_t compare_exchange_strong##bits(type *at, type *from, type to, int order,        \
                                                  int failure_order) {                             \
        return swap(at, bits / 8, *from, from, to, order, failure_order, false);                   \
    }                                                                                              \
    static uint64_t compare_exchange_weak##bits(type *at, type *from, type to, int order,          \
                                                int failure_order) {                               \
        return swap(at, bits / 8, *from, from, to, order, failure_order, true);                    \
    }                                                                                              \
    static returned compare_exchange_val##bits(type *at, type from, type to, int order,            \
                                               int failure_order) {                                \
        bool is_weak = next_swap_is_weak;                                                          \
        next_swap_is_weak = false;                                                                 \
        return RESULT(swap(at, bits / 8, from, NULL, to, order, failure_order, is_weak));          \
    }

#define NOT_ATOMIC(bytes)                                                                          \
    static void read##bytes(void *at) { plain_read(at, bytes); }                                   \
    static void write##bytes(void *at) { plain_write(at, bytes); }                                 \
    static void volatile_read##bytes(void *at) {                                                   \
        PERFORM(.kind = OP_LOAD, .origin = ORIGIN_VOLATILE, .address = at, .size = bytes);         \
    }                                                                                              \
    static void volatile_write##bytes(void *at) {                                                  \
        PERFORM(.kind = OP_STORE, .origin = ORIGIN_VOLATILE, .address = at, .size = bytes);        \
    }
// NOLINTEND(bugprone-macro-parentheses)

ATOMICS(8, uint8_t, uint64_t, NARROW)
ATOMICS(16, uint16_t, uint64_t, NARROW)
ATOMICS(32, uint32_t, uint64_t, NARROW)
ATOMICS(64, uint64_t, uint64_t, NARROW)
ATOMICS(128, memory_value, memory_value, WIDE)
NOT_ATOMIC(1) NOT_ATOMIC(2) NOT_ATOMIC(4) NOT_ATOMIC(8) NOT_ATOMIC(16)
    // clang-format on

    /* A run of pauses often reads the same setting before each one, and that is shortened with it.
     */
    void plain_read(const void *address, size_t size) {
    if (fiber_world.shortens_pauses && running->pauses > 1 && address == running->last_read) return;
    running->last_read = address;
    PERFORM(.kind = OP_READ, .origin = ORIGIN_PLAIN, .address = (void *)address,
            .size = (uint32_t)size);
}

/* gcc reads a range to copy a structure, some of whose bytes may never have been set. */
static void read_for_copy(const void *address, size_t size) {
    PERFORM(.kind = OP_READ, .origin = ORIGIN_PLAIN, .address = (void *)address,
            .size = (uint32_t)size, .is_copy = true);
}

void plain_write(void *address, size_t size) {
    PERFORM(.kind = OP_WRITE, .origin = ORIGIN_PLAIN, .address = address, .size = (uint32_t)size);
}

/* A destructor first stores the pointer to its class's virtual functions, which in the most derived
 * one is already there. Other threads may go on calling the object until that pointer changes. */
static void update_virtual_table(void **at, const void *table) {
    if (*at != table) plain_write(at, sizeof *at);
}

static void fence(int order) {
    PERFORM(.kind = OP_FENCE, .order = order_of(order));
}

static void nothing(void) {}

// clang-format off
#define ATOMIC_CALL(bits, name) CALL("__tsan_atomic" #bits "_" #name, name##bits)
#define ATOMIC_CALLS(bits)                                                                         \
    ATOMIC_CALL(bits, load), ATOMIC_CALL(bits, store), ATOMIC_CALL(bits, exchange),                \
    ATOMIC_CALL(bits, fetch_add), ATOMIC_CALL(bits, fetch_sub), ATOMIC_CALL(bits, fetch_and),      \
    ATOMIC_CALL(bits, fetch_or), ATOMIC_CALL(bits, fetch_xor), ATOMIC_CALL(bits, fetch_nand),      \
    ATOMIC_CALL(bits, compare_exchange_strong), ATOMIC_CALL(bits, compare_exchange_weak),          \
    ATOMIC_CALL(bits, compare_exchange_val)
#define SIZED_CALLS(name, bytes)                                                                   \
    CALL("__tsan_" #name #bytes, name##bytes), CALL("__tsan_unaligned_" #name #bytes, name##bytes)
#define NOT_ATOMIC_CALLS(bytes)                                                                    \
    SIZED_CALLS(read, bytes), SIZED_CALLS(write, bytes),                                           \
    SIZED_CALLS(volatile_read, bytes), SIZED_CALLS(volatile_write, bytes)

const struct call access_calls[] = {
    ATOMIC_CALLS(8), ATOMIC_CALLS(16), ATOMIC_CALLS(32), ATOMIC_CALLS(64), ATOMIC_CALLS(128),
    NOT_ATOMIC_CALLS(1), NOT_ATOMIC_CALLS(2), NOT_ATOMIC_CALLS(4), NOT_ATOMIC_CALLS(8),
    NOT_ATOMIC_CALLS(16),
    CALL("__tsan_read_range", read_for_copy), CALL("__tsan_write_range", plain_write),
    CALL("__tsan_vptr_read", read8), CALL("__tsan_vptr_update", update_virtual_table),
    CALL("lockbench_read", plain_read), CALL("lockbench_write", plain_write),
    CALL("lockbench_weak_swap", mark_weak_swap), CALL("lockbench_swapped", has_swapped),
    CALL("__tsan_atomic_thread_fence", fence), CALL("__tsan_atomic_signal_fence", nothing),
    CALL("__tsan_init", nothing), CALL("__tsan_func_entry", nothing),
    CALL("__tsan_func_exit", nothing), CALL("lockbench_full_fence", mark_full_fence),
    CALL("__tsan_memset", model_memset), CALL("__tsan_memcpy", model_memmove),
    CALL("__tsan_memmove", model_memmove),
    {0}};
// clang-format on
