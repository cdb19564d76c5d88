/* Builds the code, and hands it to the sampled or the exhaustive parts. */
#include "verify/explore/explore.h"

#include "verify/explore/parts.h"

bool explore(const struct explore_request *request, struct exploration *exploration,
             struct error *error) {
    struct explorer explorer = {request, exploration};
    *exploration = (struct exploration){
        .name = request->contender ? request->contender->label : text_printable(request->program)};
    if (explorer_is_late(request)) {
        explorer_add_late(&explorer, "everything", "the budget ended before it began");
        return true;
    }
    if (!explorer_open(&explorer, error)) {
        if (error->kind != ERROR_UNSUPPORTED) return false;
        struct task_result refusal = task_result_start();
        refusal.status = STATUS_UNSUPPORTED;
        refusal.why = text_printable(text("%s", error->text));
        explorer_add_part(&explorer, "", &refusal, "", NULL);
        return true;
    }
    bool ok = request->is_exhaustive ? explore_exhaustively(&explorer, error)
                                     : explore_sampled(&explorer, error);
    explorer_close(&explorer);
    return ok;
}
