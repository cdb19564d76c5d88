/* Gives the operations of an execution the orders of order_table.h. Call both only if there is a
 * table, and only under weak memory. */
#pragma once
#include "verify/explore/memory/order_table.h"

/* The thread has stopped at this operation. It passes any fence that is to come before. */
void orders_arrive(unsigned thread, struct operation *operation);
/* That operation is in the graph, and the thread is about to run on. */
void orders_leave(unsigned thread);
