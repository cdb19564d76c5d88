/* Small programs without branches, which both the explorer and a literal reading of RC11 can run.
 */
#pragma once
#include "simulator/operation.h"
#include "system/array.h"

enum { LITMUS_THREADS = 4, LITMUS_LENGTH = 5, LITMUS_WORDS = 3 };

enum litmus_kind {
    LITMUS_END,
    LITMUS_LOAD,
    LITMUS_STORE,
    LITMUS_EXCHANGE,
    LITMUS_SWAP,  /* If it finds `expected`. A failure is relaxed. */
    LITMUS_AWAIT, /* Loads until it finds anything but `expected`. */
    LITMUS_FENCE,
    LITMUS_WAIT, /* The oracle does not know these three. */
    LITMUS_TIMED_WAIT,
    LITMUS_WAKE,
};

struct instruction {
    enum litmus_kind kind;
    unsigned word;
    enum order order;
    uint8_t value, expected;
};

struct litmus {
    struct instruction threads[LITMUS_THREADS][LITMUS_LENGTH + 1];
};

/* What each instruction found, and what each word holds at the end. */
struct outcome {
    uint8_t found[LITMUS_THREADS][LITMUS_LENGTH], final[LITMUS_WORDS];
};

struct outcomes {
    ARRAY_OF(struct outcome);
};

/* One outcome for each execution that RC11 allows, in which every await ends. */
struct outcomes oracle_outcomes(const struct litmus *litmus, bool all_seq_cst);
/* The same with Arm's rules in place of the ban on load buffering. */
struct outcomes oracle_outcomes_on_arm(const struct litmus *litmus);
