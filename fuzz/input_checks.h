// A fuzzer's bytes as proctape's input, with the checks whose turn it is.
#pragma once

#include "fuzz/input_replay.h"

// Bytes that start with '@' are a script; see archive_script.h. One that starts with "@x" also has
// its first frame extracted, and that folder replayed.
void check_input(struct slice bytes, enum reach reach);
