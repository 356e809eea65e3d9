// The text of the events under syscalls/, which the kernel prints in a form of their own.
#pragma once

#include "parsers/ftrace/event.h"

// `body` is "(fd: b, count: 1f)" or " -> 0x0". Makes a generic event; a result is its value "ret".
/*@ requires readable(body) && \valid(event->values + (0 .. LIMIT_EVENT_FIELDS - 1));
    assigns event->values[0 .. LIMIT_EVENT_FIELDS - 1], event->type, event->role,
        event->value_count;
    ensures \result ==> event->value_count <= LIMIT_EVENT_FIELDS; */
bool text_syscall_parse(struct slice body, struct event *event);
