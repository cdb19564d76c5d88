/* Builds what scenarios need out of what an engine supplies. */
#include "kinds/stage.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct stage_state *stage;

struct thread_call *stage_begin_call(unsigned thread, const char *function, uint64_t deadline_ns) {
    struct thread_call *call = &stage->calls[thread];
    call->deadline_ns = deadline_ns;
    call->need_not_wait = NULL;
    if (stage->knows_order) call->began_at = ++stage->events;
    atomic_store_explicit(&call->function, function, memory_order_relaxed);
    return call;
}

void stage_note_return(bool succeeded) {
    if (stage->engine->note_return) stage->engine->note_return(succeeded);
}

void stage_clear(void *start, size_t bytes) {
    memset(start, 0, bytes);
    if (stage->engine->keep) stage->engine->keep(start, bytes);
}

void stage_end_call(unsigned thread, bool succeeded) {
    struct thread_call *call = &stage->calls[thread];
    stage_note_return(succeeded);
    if (!succeeded && call->deadline_ns != NO_DEADLINE && stage->has_exact_deadlines &&
        stage->engine->now_ns() < call->deadline_ns)
        stage_end(ERROR_LOCK_FAILED, "%s gave up before its deadline", call->function);
    atomic_store_explicit(&call->function, NULL, memory_order_relaxed);
    call->waits_since = 0;
    stage->engine->end_call(succeeded);
}

void stage_meet(void) {
    unsigned threads = stage->locks->threads, seen = ++stage->arrivals;
    unsigned complete = (seen + threads - 1) / threads * threads;
    if (seen == complete) stage->engine->wake(&stage->arrivals, LB_WAKE_ALL);
    for (; seen < complete; seen = stage->arrivals) stage->engine->wait(&stage->arrivals, seen);
}

bool stage_all_go_on(unsigned thread, bool go_on) {
    stage_meet();
    if (thread == 0) stage->goes_on = go_on;
    stage_meet();
    return stage->goes_on;
}

void stage_await_flag(atomic_uint *flag) {
    while (!atomic_load_explicit(flag, memory_order_relaxed)) stage->engine->wait(flag, 0);
}

void stage_raise_flag(atomic_uint *flag) {
    atomic_store_explicit(flag, 1, memory_order_relaxed);
    stage->engine->wake(flag, LB_WAKE_ALL);
}

void stage_take_flag(atomic_uint *flag) {
    stage_await_flag(flag);
    atomic_store_explicit(flag, 0, memory_order_relaxed);
}

uint64_t stage_load(size_t word) {
    _Atomic uint64_t *at = &stage->words[word].value;
    if (stage->engine->load) return stage->engine->load(at);
    return atomic_load_explicit(at, memory_order_relaxed);
}

void stage_store(size_t word, uint64_t value) {
    _Atomic uint64_t *at = &stage->words[word].value;
    if (stage->engine->store)
        stage->engine->store(at, value);
    else
        atomic_store_explicit(at, value, memory_order_relaxed);
}

unsigned stage_turns(void) {
    unsigned turns = stage->scenario.turns ? stage->scenario.turns : 1;
    return stage->turns_vary && turns != UNTIL_TIME_IS_UP ? 1 + stage_draw(turns) : turns;
}

void stage_end(enum error_kind kind, const char *format, ...) {
    struct error error = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    stage->engine->end(&error);
    abort();
}
