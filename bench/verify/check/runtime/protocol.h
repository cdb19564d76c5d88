/* This is what `check` and its ThreadSanitizer harness agree on. The harness is run as
 *
 *     harness VOLATILE FUNCTIONS PARAMETER...
 *
 * VOLATILE is "plain" to show the lock's volatile accesses to ThreadSanitizer as ordinary ones, or
 * "hidden". FUNCTIONS are names with commas, each of which ThreadSanitizer has to intercept. The
 * first line of its output is the address of the protected data. */
#pragma once

/* With these exit codes, the harness has written one sentence to its standard error. */
enum { HARNESS_CANNOT_JUDGE = 70, HARNESS_SAW_FAULT = 71 };
