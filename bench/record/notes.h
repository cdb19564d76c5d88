/* The `notes` column holds reasons to distrust a row, separated by "; ". A failed row's note is its
 * cause, in words. */
#pragma once

enum { FEW_OPS = 100 };
/* A simulated window must be this long to show that a lock is unfair. Locks that are fair over
 * seconds have been measured to keep a thread out for a quarter of that. */
enum { TELLING_WINDOW_NS = 1000000000 };

enum note {
    NOTE_FEW_OPS,
    NOTE_OPEN_MAX,
    NOTE_OPEN_TAIL,
    NOTE_OPEN_P999,
    NOTE_ROLE1_OPEN_MAX,
    NOTE_ROLE1_OPEN_TAIL,
    NOTE_ROLE2_OPEN_MAX,
    NOTE_ROLE2_OPEN_TAIL,
    NOTE_ROLE3_OPEN_MAX,
    NOTE_ROLE3_OPEN_TAIL,
    NOTE_ROLE4_OPEN_MAX,
    NOTE_ROLE4_OPEN_TAIL,
    NOTE_UNCHECKED,
    NOTE_LATE,
    NOTE_BUSY,
    NOTE_STEAL,
    NOTE_THROTTLED,
    NOTE_DRIFT,
    NOTE_OVERLOAD,
    NOTE_SHORT_WINDOW,
    /* It comes only from a file that was edited, or written by a later version. */
    NOTE_UNKNOWN,
    NOTES,
};

struct note_info {
    const char *word;
    /* It is NULL for a note that marks a wait as a lower bound, which tables show as ≥. */
    const char *meaning;
};
extern const struct note_info notes[NOTES];

/* A set of notes has bit 1 << note for each. */
const char *notes_text(unsigned set);
/* Returns the set that a text names. NULL names none. */
unsigned notes_parse(const char *string);
/* Returns the same set without the notes that mark lower bounds. */
unsigned notes_without_bounds(unsigned set);
