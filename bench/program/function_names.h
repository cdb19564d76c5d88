/* What can be told from the name of a function, a source file or a module. */
#pragma once
#include <stdbool.h>

/* "ns::Cache::find" from "int ns::Cache<T>::find(int) const" */
const char *short_function_name(const char *function);

/* Whether it belongs to the language or the system, and so is no place for the user to look. */
bool is_library_function(const char *short_name);
bool is_library_source(const char *file);
bool is_library_module(const char *path);
/* This is only a guess, for a statically linked function that has no debug information. */
bool is_in_c_library(const char *short_name);
