#pragma once

#include "report/json_parts.h"

// The report's member "kills".
void json_kills(struct json *json, const struct history *history);
