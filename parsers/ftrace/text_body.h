// What follows an event's name in a text trace, as the event's values.
//
// A row of the event table gives its text as a pattern. Each conversion fills the next field:
//   %d  a decimal number          %x  a hexadecimal one, with or without 0x
//   %w  one of the field's symbols, or a number
//   %l  hexadecimal numbers with ", " between them
//   %t  a task's state
//   %s  a name: the longest that lets the rest match      %r  the rest of the text
// %k is the next field's name or alias, and fills nothing. A part in [brackets] is there if the
// text has the words that it starts with, and a backslash makes a bracket plain. What a vendor adds
// after the pattern is ignored.
#pragma once

#include "parsers/cursor.h"
#include "parsers/ftrace/event.h"

// Reads `event->name`, and fills in the type, the role and the values, which have room for
// EVENT_MAX_VALUES. An event that the table lacks is generic, with its KEY=VALUE pairs as values.
// False if the table has the event and the text does not fit it.
/*@ requires readable(body) && readable(event->name) && has_room(event->values);
    assigns event->type, event->role, event->value_count, event->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result ==> event->value_count <= EVENT_MAX_VALUES; */
bool text_body_parse(struct slice body, struct event *event);

// The same for one type and one pattern. An empty pattern fits nothing.
/*@ requires readable(body) && readable_type(type) && readable(pattern) && has_room(event->values);
    assigns event->type, event->role, event->value_count, event->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result ==> event->value_count <= EVENT_MAX_VALUES; */
bool text_body_match(struct slice body, const struct event_type *type, struct slice pattern,
                     struct event *event);
