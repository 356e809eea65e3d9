// What a capture script saves in place of a file that it could not read.
#pragma once

#include "base/slice.h"

// Whether `text` is one line such as "cat: /proc/7/comm: No such file or directory".
/*@ requires readable(text);
    assigns \nothing; */
bool is_error_text(struct slice text);
