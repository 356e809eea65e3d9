// Makes one call fail. The linker's --wrap sends the project's own calls here; calls made inside
// a shared library do not come.
#pragma once

#include <stdbool.h>

// Fails the `nth` call, counted from 1, of a kind: allocation, open, read or write. That sets
// `*struck`, which may be shared with children.
void fault_arm(const char *kind, unsigned long nth, bool *struck);
