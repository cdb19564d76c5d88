/* gcc does not instrument a call that takes a structure from memory by value, or that returns one
 * into memory, nor the stores of some builtins. Such copies are found in its x86-64 assembly. */
#pragma once

/* Returns the assembly with a plain read or write announced before each part of such a copy. */
const char *announce_copies_at_calls(const char *assembly);
