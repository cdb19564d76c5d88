/* One-time set-up: pthread_once, std::call_once, and the guards of C++'s static variables. */
#include "simulator/calls/words.h"

enum { NOT_BEGUN, BEGUN, DONE };

/* Returns whether the caller is to do the set-up. */
static bool once_begin(void *word) {
    for (;;) {
        uint32_t state = word_load(word, ORDER_ACQUIRE);
        check_usable(state <= DONE, "once flag");
        if (state == DONE) return false;
        if (state == NOT_BEGUN && word_swap(word, NOT_BEGUN, BEGUN)) return true;
        if (state == BEGUN) word_wait(word, BEGUN, NEVER);
    }
}

struct attempt {
    void *word;
    uint32_t outcome;
};

static void once_end(const struct attempt *attempt) {
    word_update(attempt->word, UPDATE_EXCHANGE, attempt->outcome, ORDER_RELEASE);
    word_wake(attempt->word, INT32_MAX);
}

/* If an exception or pthread_exit cuts the set-up short, the next caller begins it again. */
int model_pthread_once(pthread_once_t *word, void (*set_up)(void)) {
    if (!once_begin(word)) return 0;
    __attribute__((cleanup(once_end))) struct attempt attempt = {word, NOT_BEGUN};
    set_up();
    attempt.outcome = DONE; // NOLINT(clang-analyzer-deadcode.DeadStores): the cleanup reads it.
    return 0;
}

void cpp_once_proxy(void) {
    running->data->once_call();
}

/* The compiler's own code tests the first byte of a guard. */
int cpp_guard_acquire(uint32_t *guard) {
    return once_begin(guard + 1);
}

void cpp_guard_release(uint32_t *guard) {
    PERFORM(.kind = OP_STORE, .origin = ORIGIN_LIBRARY, .address = guard, .size = 1, .operand = 1,
            .order = ORDER_RELEASE);
    once_end(&(struct attempt){guard + 1, DONE});
}

void cpp_guard_abort(uint32_t *guard) {
    once_end(&(struct attempt){guard + 1, NOT_BEGUN});
}
