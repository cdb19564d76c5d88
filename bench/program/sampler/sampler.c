/* Takes the looks. The kernel's totals say how long a thread was blocked, and the looks say where.
 */
#include "program/sampler/sampler.h"

#include "program/descendants.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/random.h"

#include <math.h>
#include <string.h>

static double growth(uint64_t before, uint64_t after) {
    return after > before ? (double)(after - before) : 0;
}

static double runnable_since(const struct thread *thread, struct thread_times before) {
    return growth(before.running_ns, thread->times.running_ns) +
           growth(before.cpu_wait_ns, thread->times.cpu_wait_ns);
}

static struct thread_history *add_history(struct sampler_state *sampler, struct thread *thread) {
    struct thread_history *history = thread->history = pool_alloc(1, sizeof *history);
    history->thread = thread;
    history->since_ns = history->until_ns = thread->read_at_ns;
    ARRAY_ADD(&sampler->histories, history);
    return history;
}

/* A new thread began at some time since the last look. */
static void add_new_thread(struct sampler_state *sampler, struct thread *thread) {
    struct thread_history *history = add_history(sampler, thread);
    double runnable_ns = runnable_since(thread, history->first_times);
    history->until_ns -=
        (uint64_t)fmax(0, growth(sampler->last_look_ns, thread->read_at_ns) / 2 - runnable_ns);
    history->since_ns = history->until_ns - (uint64_t)runnable_ns;
}

/* A thread that is on a CPU has had one more turn than it has ended. */
static void count_switches(struct sampler_state *sampler, struct thread *thread) {
    struct thread_history *history = thread->history;
    struct thread_switches *switches = &history->switches, before = *switches;
    thread_read_switches(&sampler->threads, thread, switches);
    if (history->lacks_first_switches) history->first_switches = before = *switches;
    history->lacks_first_switches = false;
    history->has_slept = switches->sleeps > before.sleeps;
    history->has_cpu = thread->times.turns > switches->sleeps + switches->preemptions;
}

static bool is_same_wait(const struct system_call *one, const struct system_call *other) {
    return one->number == other->number && one->arguments[0] == other->arguments[0] &&
           one->stack_pointer == other->stack_pointer &&
           one->program_counter == other->program_counter;
}

/* Our own library waits for a mutex of its own now and then. */
static bool is_in_our_library(const struct unwound_stack *stack) {
    for (size_t i = 0; i < stack->depth; i++)
        if (stack->frames[i].file != stack->frames[0].file)
            return stack->frames[i].file && strstr(stack->frames[i].file->path, "memfd:lockbench");
    return false;
}

/* The thread is not stopped, so its stack holds only if it is still in the same wait afterwards. If
 * it is not, an earlier stack of the same wait will do. Returns false if there is none. */
static bool find_stay(struct sampler_state *sampler, struct thread *thread,
                      const struct system_call *call, struct futex_wait futex) {
    struct thread_history *history = thread->history;
    struct unwound_stack stack;
    struct system_call again;
    unwind_thread(&thread->process->space, call->stack_pointer, call->program_counter, &stack);
    if (stack.depth > 0 && stack.frames[0].file && stack.frames[0].file->is_go) {
        sampler->has_seen_go = true;
        history->sighting = SEEN_OTHER;
        return true;
    }
    history->sighting = is_in_our_library(&stack) ? SEEN_TIMED : SEEN_STAYING;
    if (history->sighting == SEEN_TIMED) return true;
    thread_state(&sampler->threads, thread, &again);
    if (!is_same_wait(call, &again)) return is_same_wait(call, &history->stay_call);
    history->stay = stay_at(&sampler->queues, thread, &stack, futex);
    history->stay_call = *call;
    if (history->stay->looks == 0) {
        history->stay->next = history->stays;
        history->stays = history->stay;
    }
    return true;
}

/* Returns false if the thread has moved on before we could tell. */
static bool find_sighting(struct sampler_state *sampler, struct thread *thread,
                          const struct system_call *call) {
    enum sighting *sighting = &thread->history->sighting;
    switch (call_purpose(&sampler->threads, thread, call)) {
    case CALL_IDLE: *sighting = SEEN_IDLE; return true;
    case CALL_IO: *sighting = SEEN_IO; return true;
    case CALL_OTHER: *sighting = SEEN_OTHER; return true;
    case CALL_NAP: return find_stay(sampler, thread, call, (struct futex_wait){0});
    default: *sighting = SEEN_TIMED;
    }
    return (sampler->is_timed && sampler->is_timed(sampler->context, thread->id)) ||
           find_stay(sampler, thread, call, futex_wait_of(call));
}

static struct stay *present_stay(const struct thread_history *history) {
    bool is_staying = history->state == THREAD_BLOCKED && history->sighting == SEEN_STAYING;
    return is_staying ? history->stay : NULL;
}

/* A wait with a timeout goes on until the thread does more than look around and wait again. */
static bool has_stopped_waiting(const struct thread *thread, const struct stay *stay) {
    const struct thread_history *history = thread->history;
    if (thread->has_ended) return true;
    if (!stay->futex.has_timeout) return thread->has_run || history->state != THREAD_BLOCKED;
    double ran_ns = growth(thread->earlier_times.running_ns, thread->times.running_ns);
    double turns = growth(thread->earlier_times.turns, thread->times.turns);
    const struct stay *present = present_stay(history);
    if (history->state == THREAD_BLOCKED && (!present || present->stack != stay->stack))
        return true;
    return ran_ns > fmax(1, turns) * 100 * (double)US;
}

static void count_blocked(const struct thread *thread, bool is_fresh) {
    struct thread_history *history = thread->history;
    struct stay *stay = present_stay(history);
    history->seen_ns[history->sighting] += history->last_ns;
    history->fresh_looks[history->sighting] += is_fresh;
    history->blocked_ns =
        growth(history->since_ns, history->until_ns) - runnable_since(thread, history->first_times);
    if (!stay) return;
    stay->looks++;
    stay->fresh_looks += is_fresh;
    stay->seen_ns += history->last_ns;
}

/* A thread that has been woken waits on until it gets a CPU. The kernel then shows no registers,
 * but the stack is still that of the wait. */
static void count_queued(struct thread *thread) {
    struct thread_history *history = thread->history;
    struct unwound_stack stack;
    history->queued_ns += history->last_ns;
    if (!history->stay || !history->stay->futex.word || !history->has_slept) return;
    unwind_thread(&thread->process->space, history->stay_call.stack_pointer,
                  history->stay_call.program_counter, &stack);
    if (stay_has_stack(history->stay, &stack)) history->stay->waking_ns += history->last_ns;
}

/* A blocked thread that has not run is where it was, though it may have been woken. That matters
 * only beside a short wait. */
static void find_state(struct sampler_state *sampler, struct thread *thread, bool is_fresh) {
    struct thread_history *history = thread->history;
    bool is_short = thread->read_at_ns - thread->active_at_ns < 100 * MS;
    if (!is_fresh && !(present_stay(history) && is_short)) return;
    struct system_call call;
    history->state = thread_state(&sampler->threads, thread, &call);
    if (history->state == THREAD_BLOCKED && is_fresh && !find_sighting(sampler, thread, &call))
        history->state = THREAD_RUNNABLE;
}

static void look_at(struct sampler_state *sampler, struct thread *thread, struct look *look) {
    struct thread_history *history = thread->history;
    bool is_fresh = thread->has_run || history->state == THREAD_RUNNABLE;
    if (thread->has_ended)
        history->state = THREAD_GONE;
    else
        find_state(sampler, thread, is_fresh);
    if (thread->has_run) count_switches(sampler, thread);
    if (thread->has_ended || thread->has_run || history->state == THREAD_RUNNABLE)
        thread->active_at_ns = look->at_ns;
    if (history->state == THREAD_GONE) return;
    history->last_ns = growth(history->until_ns, thread->read_at_ns);
    history->until_ns = thread->read_at_ns;
    if (history->state == THREAD_RUNNABLE) look->has_runnable = true;
    if (history->state == THREAD_RUNNABLE && !history->has_cpu) count_queued(thread);
    if (history->state == THREAD_BLOCKED) count_blocked(thread, is_fresh);
    if (present_stay(history)) stay_count_waiter(history->stay, look);
}

static void follow_wait(struct thread *thread, const struct look *look) {
    struct thread_history *history = thread->history;
    if (history->open_stay && has_stopped_waiting(thread, history->open_stay)) {
        stay_end_wait(history->open_stay, look);
        history->open_stay = NULL;
    }
    if (!present_stay(history)) return;
    history->open_stay = history->stay;
    stay_go_on_waiting(history->stay, look, history->last_ns);
}

static void count_kernel_time(struct sampler_state *sampler) {
    struct process *process = NULL;
    LIST_FOREACH(process, &sampler->threads.processes, link) {
        uint64_t kernel_ns = process->is_counted ? process_kernel_ns(process->space.process) : 0;
        if (kernel_ns <= process->kernel_ns) continue;
        sampler->kernel_ns += kernel_ns - process->kernel_ns;
        process->kernel_ns = kernel_ns;
    }
}

/* A short run needs early looks, and the first dozen come soon however many threads there are.
 * Later there are 100 a second, or as many as take 2% of one CPU; one look that had to open files
 * does not count. The pauses are random, so that they cannot fall into step with the program. */
static uint64_t pause_after(struct sampler_state *sampler, uint64_t cost_ns) {
    enum { EARLY_LOOKS = 12, FIRST_RATIO = 6, LAST_RATIO = 50, LEAST_COST_NS = 200000 };
    double usual_ns = (double)(cost_ns < sampler->last_cost_ns ? cost_ns : sampler->last_cost_ns);
    double least_ns = (double)LEAST_COST_NS * fmin(FIRST_RATIO + 2 * sampler->looks, LAST_RATIO);
    double pause_ns = fmax(least_ns, usual_ns * (double)LAST_RATIO);
    if (sampler->looks < EARLY_LOOKS)
        pause_ns = fmin(fmax(least_ns, usual_ns * (double)FIRST_RATIO), 40 * (double)MS);
    sampler->last_cost_ns = cost_ns;
    return (uint64_t)(pause_ns * (0.5 + random_unit(&sampler->random)));
}

uint64_t sampler_look(struct sampler_state *sampler) {
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct look look = {&sampler->threads, now_ns(), sampler->last_look_ns};
    struct thread *thread = NULL;
    unsigned thread_count = 0;
    if (sampler->looks++ == 0) thread_list_keep_files_open(&sampler->threads);
    thread_list_update(&sampler->threads);
    LIST_FOREACH(thread, &sampler->threads.threads, link) {
        if (!thread->process->is_counted) continue;
        if (!thread->history) add_new_thread(sampler, thread);
        look_at(sampler, thread, &look);
        thread_count += thread->history->state != THREAD_GONE;
    }
    LIST_FOREACH(thread, &sampler->threads.threads, link)
    if (thread->history) follow_wait(thread, &look);
    if (sampler->counts_kernel_time) count_kernel_time(sampler);
    if (thread_count > sampler->most_threads) sampler->most_threads = thread_count;
    sampler->living_threads = thread_count;
    sampler->last_look_ns = look.at_ns;
    return pause_after(sampler, clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

void sampler_start(struct sampler_state *sampler, pid_t process, enum sampled_program program) {
    thread_list_start(&sampler->threads, process, program == RUNNING_PROCESS);
    sampler->random = sampler->last_look_ns = now_ns();
    if (program == NEW_DESCENDANTS) return;
    thread_list_update(&sampler->threads);
    count_kernel_time(sampler);
    sampler->kernel_ns = 0;
    sampler->counts_kernel_time = true;
    struct thread *thread = NULL;
    LIST_FOREACH(thread, &sampler->threads.threads, link) {
        if (!thread->process->is_counted) continue;
        struct thread_history *history = add_history(sampler, thread);
        history->lacks_first_switches = true;
        history->first_times = thread->times;
    }
}

void sampler_close(struct sampler_state *sampler) {
    thread_list_close(&sampler->threads);
}
