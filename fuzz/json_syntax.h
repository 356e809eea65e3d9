#pragma once

#include "base/slice.h"

// Aborts unless the text is one JSON object or array.
void require_json(struct slice text);
