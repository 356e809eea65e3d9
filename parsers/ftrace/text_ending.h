// A text trace that ends without a newline may be whole, or cut in the middle of a value.
#pragma once

#include "base/slice.h"

enum text_ending {
    ENDING_WHOLE,    // its last line shows that it is
    ENDING_LIKELY,   // it cannot be told, but a number is unlikely to be wrong
    ENDING_DOUBTFUL, // it ends in a number that may have lost digits
};

// `text` is the end of a trace, with some lines before the last if there are any.
/*@ requires readable(text);
    assigns \nothing; */
enum text_ending text_ending_judge(struct slice text);
