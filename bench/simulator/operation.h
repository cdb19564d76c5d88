/* One thing that a simulated thread is about to do. It is all that a driver of the simulator learns
 * of the code that runs on the thread. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef __uint128_t memory_value;

static const uint64_t NEVER = UINT64_MAX;

/* For a search, so much of a new block is filled with this byte. As a pointer it leads nowhere. */
enum { JUNK = 0xa5, MOST_JUNK_BYTES = 1 << 20 };

enum operation_kind {
    /* These touch `size` bytes at `address`. A plain access may have any size, the others up to 16.
     */
    OP_READ,   /* A plain read. */
    OP_WRITE,  /* A plain write. */
    OP_LOAD,   /* An atomic or volatile read, or one by inline assembly. */
    OP_STORE,  /* The same for a write. */
    OP_UPDATE, /* A read-modify-write, which includes a compare-and-swap by inline assembly. */
    OP_SWAP,   /* A compare-and-swap, which writes if it finds `expected`. */

    OP_FENCE,
    OP_PAUSE, /* A spin hint. */
    OP_YIELD,
    OP_SLEEP, /* The driver lets the thread go on at `deadline_ns`. */
    OP_CLOCK, /* The thread is about to read fiber_world.now_ns. */

    /* A futex wait on the 4 bytes at `address`. If they hold `expected`, the driver keeps the
     * thread until a wake or `deadline_ns`. It sets `result` to an enum wait_result. */
    OP_WAIT,
    /* The driver wakes up to `operand` threads that wait on `address`, share a bit of `mask` and
     * agree on `is_shared`. It sets `result` to their number. */
    OP_WAKE,

    /* The thread has got a block of `size` bytes at `address`, and has not yet touched it. Unless
     * the block `is_zeroed`, it may hold junk. */
    OP_ALLOCATE,
    OP_FREE, /* The thread frees `size` bytes at `address`. */

    /* Only a whole program does these three; a lock that would is refused when it is built. */
    OP_SPAWN, /* The driver calls fiber_start_spawned for a new thread, and sets `result` to it. */
    OP_JOIN,  /* The driver keeps the thread until thread `operand` has reached OP_END. */
    OP_EXIT,  /* The program ends with the code `operand`. */

    /* The driver's own code on the thread asks for something, as it sees fit. With a `size`, it
     * asks a search for each `result` below that. */
    OP_OWN,

    /* A thread cannot be stepped past these three. */
    OP_FAIL,        /* An assertion failed or abort was called, as `message` says. */
    OP_UNSUPPORTED, /* The code did what the simulator cannot follow, as `message` says. */
    OP_END,         /* The thread's function has returned. */
};

/* The first six are C's. The last is a __sync builtin's, which is also a full fence. */
enum order {
    ORDER_RELAXED,
    ORDER_CONSUME,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SEQ_CST,
    ORDER_FULL
};

/* What kind of code makes an access. ORIGIN_LIBRARY is the simulator's stand-in for pthreads. */
enum origin { ORIGIN_ATOMIC, ORIGIN_LIBRARY, ORIGIN_PLAIN, ORIGIN_VOLATILE, ORIGIN_ASSEMBLY };

enum update {
    UPDATE_EXCHANGE,
    UPDATE_ADD,
    UPDATE_SUB,
    UPDATE_AND,
    UPDATE_OR,
    UPDATE_XOR,
    UPDATE_NAND
};

enum wait_result { WAIT_WOKEN, WAIT_VALUE_DIFFERS, WAIT_TIMED_OUT, WAIT_INTERRUPTED };

struct operation {
    memory_value operand, expected;
    void *address;
    uintptr_t pc; /* An address within the instruction of the loaded library that asked for this. */
    union {
        uint64_t deadline_ns; /* Of OP_SLEEP and OP_WAIT. It may be NEVER. */
        void *expected_at;    /* Of OP_SWAP: where a failure leaves what it found, or NULL. */
        const char *message;  /* Of OP_FAIL and OP_UNSUPPORTED. */
    };
    uint64_t result;
    uint32_t size, mask;
    uint8_t kind, origin, update, order, failure_order; /* Each holds one of the enums above. */
    bool is_weak; /* This OP_SWAP may fail for no reason. The driver asks for that with `fails`. */
    bool fails;
    bool retries; /* After this OP_SWAP has failed, the thread does nothing but try it again. */
    bool is_copy; /* This OP_READ takes a part of a structure, which may well be unset. */
    bool has_returned; /* This OP_OWN follows a call of the library, whose result is `expected`. */
    uint8_t fence_after; /* The driver may note an enum order here. */
    bool is_zeroed;      /* Of OP_ALLOCATE. */
    bool is_shared;      /* This OP_WAIT or OP_WAKE lacks FUTEX_PRIVATE_FLAG. */
    /* A signal may end this OP_WAIT or OP_SLEEP, with WAIT_INTERRUPTED. Its caller would see EINTR.
     */
    bool is_interruptible;
};

/* Both take up to 16 bytes. The common sizes are spelled out so that they cost no call. */
static inline memory_value memory_read(const void *address, size_t size) {
    if (size == sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, address, sizeof word);
        return word;
    }
    if (size == sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, address, sizeof word);
        return word;
    }
    memory_value value = 0;
    memcpy(&value, address, size);
    return value;
}

static inline void memory_write(void *address, size_t size, memory_value value) {
    if (size == sizeof(uint32_t))
        memcpy(address, &value, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(address, &value, sizeof(uint64_t));
    else
        memcpy(address, &value, size);
}
