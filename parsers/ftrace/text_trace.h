// A text trace, line by line. The kernel prints names raw, so one event can take several lines.
#pragma once

#include "parsers/ftrace/event.h"
#include "parsers/ftrace/text_header.h"

enum text_item_kind {
    TEXT_NEEDS_MORE, // what is left cannot be judged until more text follows it
    TEXT_EVENT,
    TEXT_LOSS,        // at this point of one CPU's events
    TEXT_OVERWRITTEN, // before the start of the trace, as its heading says
    TEXT_COMMENT,
    TEXT_BAD_LINE,
};

struct text_item {
    struct text_header header; // of an event; a loss has only the CPU
    uint64_t lost_events;      // 0 if the number is not given
    struct event event;        // the caller points `values` at room for EVENT_MAX_VALUES
};

// Whether the start of a trace has lines, but none in the kernel's usual format. Any line ends will
// do.
/*@ requires readable(start);
    assigns \nothing; */
bool text_trace_is_in_other_format(struct slice start);

// Takes one item off `text`, whose lines end in a bare LF. The result does not depend on where the
// text is cut, except for TEXT_NEEDS_MORE, which takes nothing.
/*@ requires sound(*text) && has_room(item->event.values);
    assigns text->at, *item, item->event.values[0 .. EVENT_MAX_VALUES - 1];
    ensures advanced(\old(*text), *text);
    ensures \result != TEXT_NEEDS_MORE ==> \old(text->at) < text->at; */
enum text_item_kind text_trace_next(struct cursor *text, struct text_item *item);
