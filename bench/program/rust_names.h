/* Makes the symbols of Rust readable. */
#pragma once

/* The path of a function or variable, such as "app::Table::insert", without generic arguments.
 * It ends in "::?" if the rest is in a rare form. Returns NULL for a name that is not Rust's. */
const char *rust_path(const char *symbol);
