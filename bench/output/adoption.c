/* Puts the way to adopt a lock into a sentence, a command and JSON. */
#include "output/adoption.h"

#include "analysis/adoption.h"

static const char *export_command(const struct adoption *adoption, const char *lockbench) {
    if (adoption->way != ADOPT_EXPORT) return NULL;
    return text("%s export %s%s --prefix=%s --output=%s.h", text_for_shell(lockbench),
                path_for_shell(adoption->contender),
                adoption->cflags ? text(" --cflags=%s", text_for_shell(adoption->cflags)) : "",
                adoption->prefix, adoption->prefix);
}

static const char *in_words(const struct adoption *adoption) {
    const struct library_type *library = &adoption->library;
    if (adoption->way == ADOPT_LIBRARY)
        return text("To adopt %s, use %s, from the package %s%s.", adoption->label, library->type,
                    library->package,
                    *library->link_flags ? text(", and link with %s", library->link_flags) : "");
    if (adoption->way == ADOPT_AS_IT_IS)
        return text("To adopt %s, use the code that your plug-in wraps. Only plug-ins in C can be "
                    "exported.",
                    adoption->label);
    if (adoption->is_our_own)
        return text("%s is lockbench's own lock, and was tuned with this tool. To adopt it, copy "
                    "lockbench-mutex.h, or export it under a name of yours:",
                    adoption->label);
    return text("To adopt %s, export it as one header:", adoption->label);
}

void add_adoption(struct document *document, const struct row *row, const char *lockbench) {
    struct adoption adoption = adoption_of(row);
    if (adoption.way == ADOPT_UNKNOWN) return;
    document_add(document, PARAGRAPH, in_words(&adoption));
    if (adoption.way == ADOPT_EXPORT)
        document_add(document, COMMAND, export_command(&adoption, lockbench));
}

json_t *adoption_json(const struct row *row) {
    static const char *const ways[] = {
        [ADOPT_EXPORT] = "export", [ADOPT_LIBRARY] = "library", [ADOPT_AS_IT_IS] = "plug-in"};
    struct adoption adoption = adoption_of(row);
    if (adoption.way == ADOPT_UNKNOWN) return json_null();
    struct library_type library = {0};
    if (adoption.way == ADOPT_LIBRARY) library = adoption.library;
    return json_pack("{ss ss ss? ss? ss? ss? sb}", "lock", adoption.label, "way",
                     ways[adoption.way], "command", export_command(&adoption, "lockbench"),
                     "package", library.package, "type", library.type, "link_flags",
                     library.link_flags, "tuned_with_lockbench", adoption.is_our_own);
}
