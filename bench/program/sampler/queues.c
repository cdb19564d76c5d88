/* Gathers the evidence on each queue as its waits end, and weighs it afterwards. */
#include "program/sampler/queues.h"

#include "system/clock.h"
#include "system/memory.h"
#include "system/random.h"

#include <math.h>
#include <string.h>

static uint64_t key_of(uint64_t first, uint64_t second) {
    return mix_bits(mix_bits(first) + second);
}

static uint64_t key_of_frames(const struct unwound_stack *stack, size_t most) {
    uint64_t key = 0;
    for (size_t i = 0; i < stack->depth && i < most; i++)
        key = key_of(key_of(key, (uintptr_t)stack->frames[i].file), stack->frames[i].address);
    return key;
}

static struct seen_stack *seen_stack(struct queues *queues, const struct unwound_stack *stack) {
    void **place = &lookup_at(&queues->stacks, key_of_frames(stack, DEEPEST_STACK))->pointer;
    if (*place) return *place;
    struct seen_stack *known = *place = pool_alloc(1, sizeof *known);
    known->frames = pool_alloc(stack->depth, sizeof *known->frames);
    known->depth = stack->depth;
    memcpy(known->frames, stack->frames, stack->depth * sizeof *known->frames);
    return known;
}

/* glibc's condition variable has two words side by side. Its waiters, and a semaphore's, expect 0.
 * Producers and consumers may share one of those, but then they call it from different places. */
static struct queue *word_queue(struct queues *queues, const struct stay *stay,
                                const struct unwound_stack *stack) {
    enum { FRAMES_TO_THE_CALLER = 3 };
    uint64_t key =
        key_of(stay->futex.word / 8, stay->futex.is_private ? (uintptr_t)stay->thread->process : 0);
    if (stay->futex.expected == 0) key = key_of(key, key_of_frames(stack, FRAMES_TO_THE_CALLER));
    void **place = &lookup_at(&queues->words, key)->pointer;
    if (*place) return *place;
    struct queue *queue = *place = pool_alloc(1, sizeof *queue);
    *queue = (struct queue){.is_of_word = true, .expected = stay->futex.expected};
    return queue;
}

static struct member *join(struct queues *queues, struct queue *queue, struct thread *thread) {
    void **place =
        &lookup_at(&queues->memberships, key_of((uintptr_t)queue, (uintptr_t)thread))->pointer;
    if (*place) return *place;
    struct member *member = *place = pool_alloc(1, sizeof *member);
    member->thread = thread;
    ARRAY_ADD(&queue->members, member);
    return member;
}

struct stay *stay_at(struct queues *queues, struct thread *thread,
                     const struct unwound_stack *stack, struct futex_wait futex) {
    struct seen_stack *known = seen_stack(queues, stack);
    void **place =
        &lookup_at(&queues->stays, key_of(key_of((uintptr_t)thread, (uintptr_t)known), futex.word))
             ->pointer;
    struct stay *stay = *place;
    if (!stay) {
        struct address_space *space = &thread->process->space;
        stay = *place = pool_alloc(1, sizeof *stay);
        *stay = (struct stay){thread, known, futex, address_space_variable(space, futex.word),
                              space->program};
        stay->in_stack_queue = join(queues, &known->queue, thread);
        if (futex.word) stay->word_queue = word_queue(queues, stay, stack);
        if (futex.word) join(queues, stay->word_queue, thread);
    }
    if (futex.word && futex.expected != stay->word_queue->expected)
        stay->word_queue->expects_several = true;
    return stay;
}

bool stay_has_stack(const struct stay *stay, const struct unwound_stack *stack) {
    return stack->depth == stay->stack->depth &&
           memcmp(stack->frames, stay->stack->frames, stack->depth * sizeof *stack->frames) == 0;
}

static struct queue *queue_of(const struct stay *stay) {
    bool shares_word = stay->word_queue && stay->word_queue->members.count > 1;
    return shares_word ? stay->word_queue : &stay->stack->queue;
}

/* A stack may end before it shows what the wait is for, as Java's do. So a thread that has waited
 * with it far less than the others, as one that hands out their jobs, is taken for an outsider. */
static bool is_peer(const struct queue *queue, const struct member *member) {
    return queue->is_of_word ||
           member->waited_ns >= queue->waited_ns / (double)queue->members.count / 10;
}

static void count_waiter(struct queue *queue, const struct look *look) {
    if (queue->counted_at_ns != look->at_ns) {
        queue->counted_at_ns = look->at_ns;
        queue->waiting = queue->living = 0;
        for (size_t i = 0; i < queue->members.count; i++)
            queue->living +=
                !queue->members.at[i]->thread->has_ended && is_peer(queue, queue->members.at[i]);
    }
    queue->waiting++;
}

void stay_count_waiter(struct stay *stay, const struct look *look) {
    count_waiter(&stay->stack->queue, look);
    if (stay->word_queue) count_waiter(stay->word_queue, look);
}

void stay_go_on_waiting(struct stay *stay, const struct look *look, double ns) {
    const struct queue *queue = queue_of(stay);
    stay->open_ns += ns;
    stay->in_stack_queue->waited_ns += ns;
    stay->stack->queue.waited_ns += ns;
    if (look->has_runnable || queue->waiting < queue->living) stay->open_ns_with_holder += ns;
}

/* Nobody can wake a private futex but another thread of the same process. */
static void survey(struct queue *queue, const struct stay *stay, const struct look *look) {
    if (queue->surveyed_at_ns == look->at_ns) return;
    queue->surveyed_at_ns = look->at_ns;
    queue->outsider_active_at_ns = 0;
    for (size_t i = 0; i < queue->members.count; i++)
        queue->members.at[i]->thread->mark = is_peer(queue, queue->members.at[i]) ? queue : NULL;
    const struct thread *other = NULL;
    LIST_FOREACH(other, &look->threads->threads, link) {
        bool can_wake = other->process == stay->thread->process || !stay->futex.is_private;
        if (can_wake && other->mark != queue && other->active_at_ns > queue->outsider_active_at_ns)
            queue->outsider_active_at_ns = other->active_at_ns;
    }
}

static bool has_active_peer(const struct queue *queue, const struct stay *stay, uint64_t since_ns) {
    for (size_t i = 0; i < queue->members.count; i++) {
        const struct thread *member = queue->members.at[i]->thread;
        if (member != stay->thread && member->active_at_ns > since_ns) return true;
    }
    return false;
}

enum waker { WAKER_UNSEEN, WAKER_MEMBER, WAKER_ANYONE };

static void add_evidence(struct queue_evidence *evidence, const struct stay *stay,
                         enum waker waker) {
    evidence->waits++;
    evidence->ns += stay->open_ns;
    evidence->ns_with_holder += stay->open_ns_with_holder;
    evidence->longest_ns = fmax(evidence->longest_ns, stay->open_ns);
    evidence->waits_ended_unseen += waker == WAKER_UNSEEN;
    evidence->waits_ended_by_members += waker == WAKER_MEMBER;
    if (waker == WAKER_MEMBER) evidence->ns_ended_by_members += stay->open_ns;
}

/* The thread may have been woken before the last look, and have waited for a CPU since. */
void stay_end_wait(struct stay *stay, const struct look *look) {
    const struct thread *thread = stay->thread;
    struct queue *queue = queue_of(stay);
    uint64_t delay_ns = thread->times.cpu_wait_ns - thread->earlier_times.cpu_wait_ns;
    uint64_t woken_ns = look->earlier_at_ns > delay_ns ? look->earlier_at_ns - delay_ns : 0;
    survey(queue, stay, look);
    enum waker waker = has_active_peer(queue, stay, woken_ns) ? WAKER_MEMBER : WAKER_UNSEEN;
    if (queue->outsider_active_at_ns > woken_ns) waker = WAKER_ANYONE;
    add_evidence(&stay->stack->queue.evidence, stay, waker);
    if (stay->word_queue) add_evidence(&stay->word_queue->evidence, stay, waker);
    stay->open_ns = stay->open_ns_with_holder = 0;
}

/* An outsider that merely happens to run spoils much of the evidence, while a pool has none. */
static bool members_wake_each_other(const struct queue *queue) {
    const struct queue_evidence *seen = &queue->evidence;
    return seen->waits_ended_by_members >= 3 && seen->ns_ended_by_members >= seen->ns / 4;
}

/* The word of a mutex always says "taken, with waiters": 2 in most, and -1 in libgomp. A counter
 * would have moved on by the time that a thread waits again. */
static bool holds_mutex_state(const struct queue *queue) {
    return !queue->expects_several && (queue->expected == 2 || queue->expected == UINT32_MAX) &&
           queue->members.count > 1 && queue->evidence.waits > queue->members.count;
}

/* A lock has a holder for as long as anybody waits. */
static bool could_be_held(const struct queue *queue) {
    return queue->evidence.waits > 0 && queue->evidence.ns_with_holder >= 0.8 * queue->evidence.ns;
}

/* One thread alone that naps is taken for a timer if it is the first, or if it does so seldom. */
static enum stay_purpose nap_purpose(const struct stay *stay) {
    const struct queue *queue = &stay->stack->queue;
    bool is_first = stay->thread->id == stay->thread->process->space.process;
    bool is_slow = queue->evidence.ns > queue->evidence.waits * 40.0 * (double)MS;
    if (queue->members.count == 1 && (is_first || is_slow)) return STAY_FOR_TIMER;
    return could_be_held(queue) ? STAY_FOR_EITHER : STAY_FOR_TIMER;
}

enum stay_purpose stay_purpose(const struct stay *stay, bool is_lock, double *share) {
    const struct queue *queue = queue_of(stay);
    *share = 1;
    if (!stay->word_queue) return nap_purpose(stay);
    if (is_lock) return STAY_FOR_LOCK;
    /* A last wait that is out of all proportion is that of a thread which has run out of work. */
    if (stay->open_ns > 2 * queue->evidence.longest_ns) *share = 1 - stay->open_ns / stay->seen_ns;
    if (holds_mutex_state(stay->word_queue) || members_wake_each_other(stay->word_queue) ||
        members_wake_each_other(&stay->stack->queue))
        return STAY_FOR_LOCK;
    /* The holder of a shared word may be a process that we do not see. */
    if (!stay->futex.is_private && queue->evidence.waits_ended_unseen > queue->evidence.waits / 2)
        return STAY_FOR_EITHER;
    if (queue->members.count == 1 && stay->futex.has_timeout) return STAY_FOR_WORK;
    return could_be_held(queue) ? STAY_FOR_EITHER : STAY_FOR_WORK;
}
