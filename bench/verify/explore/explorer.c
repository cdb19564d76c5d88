/* The parent's side of exploring: it builds the library, and collects what each child found. */
#include "verify/explore/explorer.h"

#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"
#include "verify/explore/worker.h"

#include <math.h>
#include <string.h>

static void add_notes(struct explorer *explorer) {
    struct words *lines = &explorer->exploration->notes, stand_ins = explorer->library.stand_ins;
    if (!explorer->request->is_sequentially_consistent && explorer->library.has_assembly)
        words_add(lines, "the ordering of its inline assembly is not known, so memory is "
                         "sequentially consistent and no order is checked");
    if (stand_ins.count > 0 && explorer->request->contender)
        words_add(lines, text("the C library's %s are modelled, and their own code is not explored",
                              words_in_prose(stand_ins, stand_ins.count)));
}

bool explorer_build(struct explorer *explorer, struct error *error) {
    const struct explore_request *request = explorer->request;
    if (request->contender)
        return library_build_lock(&explorer->build_dir, request->contender->entry,
                                  LIBRARY_FOR_SEARCH, &explorer->library, error);
    return library_build_program(&explorer->build_dir, request->program, &explorer->library, error);
}

bool explorer_open(struct explorer *explorer, struct error *error) {
    if (!build_dir_open(&explorer->build_dir, explorer->request->cflags, error)) return false;
    bool is_built = explorer_build(explorer, error);
    if (is_built)
        add_notes(explorer);
    else
        build_dir_close(&explorer->build_dir);
    return is_built;
}

void explorer_close(struct explorer *explorer) {
    struct exploration *exploration = explorer->exploration;
    build_dir_close(&explorer->build_dir);
    exploration->is_only_modelled = explorer->request->contender && !explorer->has_own_work &&
                                    explorer->library.stand_ins.count > 0;
    if (exploration->is_only_modelled && exploration->verdict == EXPLORED_OK)
        words_add(&exploration->remarks, "only modelled: the C library does all of its work, so "
                                         "nothing was judged but how it calls that library");
}

bool explorer_has_weak_memory(const struct explorer *explorer) {
    return !explorer->request->is_sequentially_consistent && !explorer->library.has_assembly;
}

bool explorer_may_go_on(const struct explorer *explorer) {
    return explorer->exploration->verdict <= EXPLORED_INCOMPLETE &&
           !explorer->exploration->is_out_of_time;
}

static const char *copy_or_null(const char *string) {
    return *string ? text_printable(text("%s", string)) : NULL;
}

static struct words lines_of(char *string) {
    struct words lines = {0};
    for (char *rest = *string ? string : NULL; rest;)
        words_add(&lines, copy_or_null(strsep(&rest, "\n")));
    return lines;
}

/* Two remarks that begin alike differ only in their example. */
static void keep_remark(struct words *remarks, const char *remark) {
    for (size_t i = 0; i < remarks->count; i++)
        if (strncmp(remarks->at[i], remark, strcspn(remark, " ") + 1) == 0) return;
    words_add(remarks, remark);
}

/* The child itself reports the crashes and endless loops of the code. Any other end, such as a lack
 * of memory, says nothing about that code. */
bool explorer_run(struct explorer *explorer, struct task task, struct task_result *result,
                  struct error *error) {
    struct work *work = shared_alloc(sizeof *work);
    work->request = explorer->request;
    work->library = &explorer->library;
    work->has_weak_memory = explorer_has_weak_memory(explorer);
    work->task = task;
    work->result = task_result_start();
    struct child_end end;
    bool ok = child_run(work_on, work, WORK_TIMEOUT_SECONDS * SECOND, &end, error);
    *result = work->result;
    result->why = copy_or_null(work->why);
    result->cut_at = copy_or_null(work->cut_at);
    result->not_searched = copy_or_null(work->not_searched);
    result->reads_clock = copy_or_null(work->reads_clock);
    result->details = lines_of(work->details);
    struct words remarks = lines_of(work->remarks);
    for (size_t i = 0; i < remarks.count; i++)
        keep_remark(&explorer->exploration->remarks, remarks.at[i]);
    explorer->has_own_work |= result->has_own_work;
    if (ok && !end.returned && !result->why) {
        result->status = STATUS_UNSUPPORTED;
        result->why = text("the simulator did not finish: %s",
                           end.timed_out ? "it stopped answering" : child_end_in_words(&end));
    }
    if (ok && work->has_error) ok = fail(error, "%s", work->error.text);
    shared_free(work, sizeof *work);
    return ok;
}

static void add_part(struct explorer *explorer, struct explored_part part) {
    struct exploration *exploration = explorer->exploration;
    ARRAY_ADD(&exploration->parts, part);
    if (part.verdict > exploration->verdict) {
        exploration->verdict = part.verdict;
        exploration->reason = part.words;
    }
    if (explorer->request->on_part)
        explorer->request->on_part(exploration, explorer->request->context);
}

void explorer_add_part(struct explorer *explorer, const char *what,
                       const struct task_result *result, const char *outcome,
                       const char *repeat_flags) {
    struct exploration *exploration = explorer->exploration;
    enum explored verdict = result->status == STATUS_OK         ? EXPLORED_OK
                            : status_is_failure(result->status) ? EXPLORED_FAILED
                                                                : EXPLORED_REFUSED;
    if (verdict == EXPLORED_FAILED && exploration->verdict != EXPLORED_FAILED) {
        exploration->details = result->details;
        exploration->repeat_flags = repeat_flags;
    }
    add_part(explorer,
             (struct explored_part){what, verdict, verdict == EXPLORED_OK ? outcome : result->why,
                                    result->status, result->threads, result->steps_per_op});
}

void explorer_add_incomplete(struct explorer *explorer, const char *what, const char *why) {
    add_part(explorer, (struct explored_part){what, EXPLORED_INCOMPLETE, why, .steps_per_op = NAN});
}

void explorer_add_late(struct explorer *explorer, const char *what, const char *why) {
    explorer->exploration->is_out_of_time = true;
    explorer_add_incomplete(explorer, what, why);
}
