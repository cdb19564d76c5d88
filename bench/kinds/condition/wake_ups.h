/* Pairs each wait on one condition variable with the signal that ended it, so that the time from
 * signal to running is known. Use it only while holding the lock.
 *
 * Which thread a signal wakes is hidden. So a wait that returns takes the oldest signal that was
 * sent while it lasted, and that no other wait has taken. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct wake_ups {
    unsigned waiting; /* This many threads are inside a wait. */
    /* These hold the signals that have not been taken, oldest first, in a ring. */
    unsigned first, count, room;
    struct wake_up {
        uint64_t number, time_ns;
    } * ring;
    uint64_t sent;
};

static inline struct wake_up *wake_up_at(const struct wake_ups *all, unsigned place) {
    return &all->ring[(all->first + place) % all->room];
}

/* A signal is for nobody if every waiter has one already. */
static inline bool wake_up_is_awaited(const struct wake_ups *all) {
    return all->count < all->waiting && all->count < all->room;
}

static inline void wake_up_send(struct wake_ups *all, uint64_t time_ns) {
    *wake_up_at(all, all->count++) = (struct wake_up){all->sent++, time_ns};
}

/* Takes `sent` as it was when the wait began. Returns the time of the signal, or 0 for none. */
static inline uint64_t wake_up_take(struct wake_ups *all, uint64_t sent_before) {
    for (unsigned place = 0; place < all->count && place < all->room; place++) {
        struct wake_up taken = *wake_up_at(all, place);
        if (taken.number < sent_before) continue;
        for (; place > 0; place--) *wake_up_at(all, place) = *wake_up_at(all, place - 1);
        all->first = (all->first + 1) % all->room;
        all->count--;
        return taken.time_ns;
    }
    return 0;
}
