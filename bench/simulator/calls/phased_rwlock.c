/* The lock is in a read phase or a write phase. A reader counts itself in at once, and waits for a
 * read phase. Of the writers, one is the leader, who waits for a write phase. Whoever ends a phase
 * then opens the gate for the next. Nobody spins, except for a step that is just under way. */
#include "simulator/calls/phased_rwlock.h"

#include "simulator/calls/words.h"

/* These make up the state. Readers are held back only by a lock that prefers writers. */
enum { WRITE_PHASE = 1, HAS_LEADER = 2, READERS_HELD_BACK = 4, READER = 8 };
/* The gate shows the phase, and the writers' door whether there is a leader. */
enum { SHUT = 1, HAS_SLEEPERS = 2 };
/* A lock that prefers writers counts those that wait, and offers them the lead with this bit. */
static const uint32_t LEAD_IS_OFFERED = UINT32_C(1) << 31;

struct words_of_lock {
    uint32_t *state, *gate, *door, *writers;
    bool prefers_writers;
};

static struct words_of_lock words_in(pthread_rwlock_t *lock) {
    return (struct words_of_lock){&lock->__data.__readers, &lock->__data.__wrphase_futex,
                                  &lock->__data.__writers_futex, &lock->__data.__writers,
                                  lock->__data.__flags ==
                                      PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP};
}

static uint32_t peek(uint32_t *word) {
    return word_load(word, ORDER_ACQUIRE);
}

static void put(uint32_t *word, uint32_t value) {
    PERFORM(.kind = OP_STORE, .origin = ORIGIN_LIBRARY, .address = word, .size = sizeof(uint32_t),
            .operand = value, .order = ORDER_RELAXED);
}

/* After a failure, `seen` has what the word holds. */
static bool change(uint32_t *word, uint32_t *seen, uint32_t to) {
    uint32_t from = *seen;
    *seen = (uint32_t)PERFORM(.kind = OP_SWAP, .origin = ORIGIN_LIBRARY, .address = word,
                              .size = sizeof(uint32_t), .expected = from, .operand = to,
                              .order = ORDER_ACQ_REL);
    return *seen == from;
}

/* Returns whether it got as far as asking the kernel. */
static bool sleep_while(uint32_t *word, uint32_t seen) {
    if (!(seen & HAS_SLEEPERS) && !word_swap(word, seen, seen | HAS_SLEEPERS)) return false;
    word_wait(word, seen | HAS_SLEEPERS, NEVER);
    return true;
}

static void open_gate(struct words_of_lock lock, uint32_t phase) {
    if (word_update(lock.gate, UPDATE_EXCHANGE, phase, ORDER_RELAXED) & HAS_SLEEPERS)
        word_wake(lock.gate, INT32_MAX);
}

/* The gate lags behind the state, so it counts only once the state has shown the phase too. */
static void await_phase(struct words_of_lock lock, uint32_t phase) {
    for (bool has_begun = false;; has_begun = (peek(lock.state) & WRITE_PHASE) == phase) {
        for (uint32_t gate = peek(lock.gate); (gate & WRITE_PHASE) != phase; gate = peek(lock.gate))
            sleep_while(lock.gate, gate);
        if (has_begun) return;
    }
}

static bool leader_awaits_readers(uint32_t state) {
    return (state & (WRITE_PHASE | HAS_LEADER)) == HAS_LEADER && state >= READER;
}

static void let_writer_go_first(struct words_of_lock lock) {
    for (uint32_t state = peek(lock.state); leader_awaits_readers(state);) {
        if (!change(lock.state, &state, state | READERS_HELD_BACK)) continue;
        for (state = peek(lock.state); state & READERS_HELD_BACK; state = peek(lock.state))
            word_wait(lock.state, state, NEVER);
    }
}

static bool try_to_read(struct words_of_lock lock) {
    uint32_t state = peek(lock.state);
    do {
        if (state & HAS_LEADER && (state & WRITE_PHASE || lock.prefers_writers)) return false;
    } while (!change(lock.state, &state, (state + READER) & ~(uint32_t)WRITE_PHASE));
    if (state & WRITE_PHASE) open_gate(lock, 0);
    return true;
}

bool phased_read_lock(pthread_rwlock_t *rwlock, bool waits) {
    struct words_of_lock lock = words_in(rwlock);
    if (!waits) return try_to_read(lock);
    /* glibc first reads who the writer is, which fetches the line once more. */
    peek(lock.door);
    if (lock.prefers_writers) let_writer_go_first(lock);
    uint32_t state = word_update(lock.state, UPDATE_ADD, READER, ORDER_ACQUIRE) + READER;
    if (!(state & WRITE_PHASE)) return true;
    while ((state & (WRITE_PHASE | HAS_LEADER)) == WRITE_PHASE) {
        if (!change(lock.state, &state, state - WRITE_PHASE)) continue;
        open_gate(lock, 0);
        return true;
    }
    await_phase(lock, 0);
    return true;
}

void phased_read_unlock(pthread_rwlock_t *rwlock) {
    struct words_of_lock lock = words_in(rwlock);
    uint32_t state = peek(lock.state), next = 0;
    do {
        next = state - READER;
        if (next < READER) next = next & HAS_LEADER ? HAS_LEADER | WRITE_PHASE : 0;
    } while (!change(lock.state, &state, next));
    if (next & WRITE_PHASE) open_gate(lock, WRITE_PHASE);
    if (state & ~next & READERS_HELD_BACK) word_wake(lock.state, INT32_MAX);
}

/* Returns what the door is to show. A writer that has slept cannot know that it was the last. */
static uint32_t await_lead(struct words_of_lock lock, uint32_t *state) {
    uint32_t shut = SHUT;
    if (lock.prefers_writers) word_update(lock.writers, UPDATE_ADD, 1, ORDER_RELAXED);
    for (;; *state = peek(lock.state)) {
        while (!(*state & HAS_LEADER)) {
            if (!change(lock.state, state, *state | HAS_LEADER)) continue;
            if (lock.prefers_writers) word_update(lock.writers, UPDATE_SUB, 1, ORDER_RELAXED);
            return shut;
        }
        for (uint32_t writers = lock.prefers_writers ? peek(lock.writers) : 0;
             writers & LEAD_IS_OFFERED;) {
            if (!change(lock.writers, &writers, writers - LEAD_IS_OFFERED - 1)) continue;
            *state = peek(lock.state);
            return shut;
        }
        uint32_t door = peek(lock.door);
        if (door & SHUT && sleep_while(lock.door, door)) shut |= HAS_SLEEPERS;
    }
}

static bool try_to_write(struct words_of_lock lock) {
    uint32_t state = peek(lock.state);
    do {
        if (state & HAS_LEADER || state >= READER) return false;
    } while (!change(lock.state, &state, HAS_LEADER | WRITE_PHASE));
    put(lock.door, SHUT);
    if (!(state & WRITE_PHASE)) put(lock.gate, WRITE_PHASE);
    return true;
}

bool phased_write_lock(pthread_rwlock_t *rwlock, bool waits) {
    struct words_of_lock lock = words_in(rwlock);
    if (!waits) return try_to_write(lock);
    peek(lock.door);
    uint32_t state = word_update(lock.state, UPDATE_OR, HAS_LEADER, ORDER_ACQUIRE);
    put(lock.door, state & HAS_LEADER ? await_lead(lock, &state) : SHUT);
    state |= HAS_LEADER;
    if (state & WRITE_PHASE) return true;
    while (!(state & WRITE_PHASE) && state < READER) {
        if (!change(lock.state, &state, state | WRITE_PHASE)) continue;
        put(lock.gate, WRITE_PHASE);
        return true;
    }
    await_phase(lock, WRITE_PHASE);
    return true;
}

static bool offer_lead(struct words_of_lock lock) {
    for (uint32_t writers = peek(lock.writers); writers > 0;)
        if (change(lock.writers, &writers, writers | LEAD_IS_OFFERED)) return true;
    return false;
}

/* With no reader waiting, the write phase goes on. */
void phased_write_unlock(pthread_rwlock_t *rwlock) {
    struct words_of_lock lock = words_in(rwlock);
    uint32_t door = word_update(lock.door, UPDATE_EXCHANGE, 0, ORDER_RELAXED);
    if (!lock.prefers_writers || !offer_lead(lock)) {
        uint32_t state = peek(lock.state);
        while (
            !change(lock.state, &state, state - HAS_LEADER - (state >= READER ? WRITE_PHASE : 0)))
            continue;
        if (state >= READER) open_gate(lock, 0);
    }
    if (door & HAS_SLEEPERS) word_wake(lock.door, 1);
}

bool phased_is_in_use(const pthread_rwlock_t *lock) {
    return lock->__data.__readers > WRITE_PHASE;
}
