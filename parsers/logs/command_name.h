// The name of a process, from what ps or top shows under COMMAND.
#pragma once

#include "parsers/logs/process_row.h"

// Sets the row's name, command and is_kthread; its sizes and state must be there already. The same
// heading stands over names and over command lines, and `expects_name` says which is likelier.
/*@ requires readable(text);
    assigns row->name, row->command, row->state, row->is_kthread; */
void command_name_take(struct slice text, bool expects_name, struct process_row *row);
