// The bodies of events as `trace-cmd report` prints them, where that is not as the kernel does.
#pragma once

#include "parsers/ftrace/event.h"

// As text_body_parse.
/*@ requires readable(body) && readable(event->name) && has_room(event->values);
    assigns event->type, event->role, event->value_count,
        event->values[0 .. EVENT_MAX_VALUES - 1]; */
bool text_report_body_parse(struct slice body, struct event *event);
