/* Reads from a row which calls its lock was measured through. */
#include "analysis/interface.h"

#include "system/text.h"

static bool is_combining(const struct row *row) {
    return row_says(row, C_INTERFACE, INTERFACE_EXECUTE);
}

/* Only the `mutex` workload reads optimistically, and it counts retries exactly when it does. */
bool needs_other_interface(const struct row *row) {
    return is_combining(row) || (row_says(row, C_INTERFACE, INTERFACE_OPTIMISTIC) &&
                                 row_says(row, C_WORKLOAD, "mutex") && row_has(row, C_RETRIES));
}

const char *other_interface_in_words(const struct row *row) {
    return text("%s needs another interface than a mutex: %s.", row->at[C_LOCK].text,
                is_combining(row)
                    ? "each critical section must become a function that any thread may run"
                    : "each read must be one that can see half a write, and be repeated");
}
