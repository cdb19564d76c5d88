/* Takes the events of a simulation in order, and says which thread is due. */
#include "predict/timeline.h"

#include "system/memory.h"

struct timeline timeline;

void timeline_init(const struct machine_model *model, unsigned threads,
                   struct cache_listener listener, uint64_t seed) {
    timeline = (struct timeline){.thread_count = threads};
    caches_init(&timeline.caches, model, &timeline.events, listener, seed);
    timeline.caches.watcher_words = (threads + 63) / 64;
    timeline.threads = pool_alloc(threads, sizeof *timeline.threads);
    for (unsigned i = 0; i < threads; i++) timeline.threads[i].index = i;
}

void timeline_resume_at(struct timed_thread *thread, int64_t time) {
    thread->due_at = time;
    if (thread->has_cpu) thread->event = events_add(&timeline.events, time, NULL, thread->index);
}

void timeline_suspend(struct timed_thread *thread, int64_t time) {
    bool is_due_later = thread->due_at != END_OF_TIME && thread->due_at > thread->clock;
    int64_t busy_until = is_due_later ? thread->due_at : thread->clock;
    thread->work_left = busy_until > time ? busy_until - time : 0;
    thread->has_cpu = false;
    thread->event = 0;
}

/* A line that came for the thread in the meantime may be gone again. */
void timeline_continue(struct timed_thread *thread, int64_t time) {
    thread->has_cpu = true;
    thread->clock = thread->line_wanted_at = time + thread->work_left;
    thread->overlap = 0;
    thread->granted = false;
    spin_forget(&thread->spin);
    if (thread->due_at != END_OF_TIME) timeline_resume_at(thread, thread->clock);
}

unsigned timeline_add_alarm(void (*ring)(void *owner, int64_t now), void *owner,
                            bool makes_thread_due) {
    ARRAY_ADD(&timeline.alarms,
              (struct alarm){ring, owner, makes_thread_due, END_OF_TIME, END_OF_TIME});
    return (unsigned)timeline.alarms.count - 1;
}

/* Most alarms are put off many times before they ring, and that adds no event. */
void timeline_set_alarm(unsigned number, int64_t time) {
    struct alarm *alarm = &timeline.alarms.at[number];
    alarm->at = time;
    if (time >= alarm->event_at) return;
    alarm->event_at = time;
    alarm->event = events_add(&timeline.events, time, NULL, timeline.thread_count + number);
}

static void take_alarm_event(struct event_due event) {
    unsigned number = event.thread - timeline.thread_count;
    struct alarm *alarm = &timeline.alarms.at[number];
    if (alarm->event != event.number) return;
    bool rings = alarm->at == event.time;
    alarm->event_at = END_OF_TIME;
    timeline_set_alarm(number, rings ? END_OF_TIME : alarm->at);
    if (rings) alarm->ring(alarm->owner, event.time);
}

struct timed_thread *timeline_next(int64_t end) {
    timeline.end = end;
    while (events_next_time(&timeline.events) < end) {
        struct event_due event = events_take(&timeline.events);
        if (event.line) {
            caches_serve(&timeline.caches, event.line, event.time);
        } else if (event.thread >= timeline.thread_count) {
            take_alarm_event(event);
        } else if (timeline.threads[event.thread].event == event.number) {
            struct timed_thread *thread = &timeline.threads[event.thread];
            thread->event = 0;
            thread->due_at = END_OF_TIME;
            if (thread->clock < event.time) thread->clock = event.time;
            return thread;
        }
    }
    return NULL;
}

/* Slices go on ending while every thread spins in vain, so their alarms do not count. */
bool timeline_is_still(void) {
    for (unsigned i = 0; i < timeline.thread_count; i++)
        if (timeline.threads[i].due_at != END_OF_TIME) return false;
    for (size_t i = 0; i < timeline.alarms.count; i++)
        if (timeline.alarms.at[i].makes_thread_due && timeline.alarms.at[i].at != END_OF_TIME)
            return false;
    for (size_t i = 0; i < timeline.events.count; i++)
        if (timeline.events.slots.at[i].line) return false;
    return true;
}

void timeline_work(struct timed_thread *thread, int64_t duration) {
    int64_t done = thread->overlap < duration ? thread->overlap : duration;
    thread->overlap -= done;
    thread->clock += duration - done;
    spin_forget(&thread->spin);
}
