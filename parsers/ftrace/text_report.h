// The bodies of events as `trace-cmd report` prints them, where that is not as the kernel does.
#pragma once

#include "parsers/ftrace/event.h"

// As text_body_parse.
bool text_report_body_parse(struct slice body, struct event *event);
