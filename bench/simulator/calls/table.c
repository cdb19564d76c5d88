/* Turns table.def into rows. */
#include "simulator/calls/table.h"

#include "simulator/calls/models.h"

#include <sys/syscall.h>

#define READS(bytes)                                                                               \
    { USE_READ, EXTENT_FIXED, bytes }
#define WRITES(bytes)                                                                              \
    { USE_WRITE, EXTENT_FIXED, bytes }
#define WRITES_AT(offset, bytes)                                                                   \
    { USE_WRITE, EXTENT_FIXED, bytes, offset }
#define MAY_WRITE(bytes)                                                                           \
    { USE_WRITE, EXTENT_OPTIONAL, bytes }
#define READS_COUNT_IN(argument)                                                                   \
    { USE_READ, EXTENT_COUNTED, argument }
#define WRITES_COUNT_IN(argument)                                                                  \
    { USE_WRITE, EXTENT_COUNTED, argument }
#define STRING                                                                                     \
    { USE_READ, EXTENT_STRING }
#define STRING_UP_TO(argument)                                                                     \
    { USE_READ, EXTENT_SHORT_STRING, argument }
#define COPY_OF(argument)                                                                          \
    { USE_WRITE, EXTENT_COPY, argument }
#define CPP_STRING                                                                                 \
    { USE_READ, EXTENT_CPP_STRING }
#define VALUE                                                                                      \
    { USE_NONE }

#define ANY(function) (void (*)(void))(function)
#define SECTION(...) {ROW_SECTION, "", __VA_ARGS__},
#define MODEL(name) {ROW_MODEL, #name, ANY(model_##name)},
#define MODEL_AS(symbols, function) {ROW_MODEL, symbols, ANY(function)},
#define THROWS(symbols, function, table) {ROW_REAL, symbols, ANY(function), table},
#define REAL(symbols, ...) {ROW_REAL, symbols, ANY(call_real), .uses = {__VA_ARGS__}},
#define REAL_FLOAT(symbols, ...) {ROW_REAL, symbols, ANY(call_real_float), .uses = {__VA_ARGS__}},
#define CONSTRUCTS(symbols, ...)                                                                   \
    {ROW_REAL, symbols, ANY(cpp_construct_error), .uses = {__VA_ARGS__}},
#define FORWARD(symbols, to) {ROW_FORWARD, symbols, .target = (to)},
#define LINKED(symbols) {ROW_LINKED, symbols},
#define SYSTEM_CALL(name) {ROW_SYSTEM_CALL, #name, ANY(kernel_##name), .number = SYS_##name},

const struct library_row library_table[] = {
#include "simulator/calls/table.def"
    {ROW_END}};
