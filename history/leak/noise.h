// Ways in which a floor rises although nothing is being kept.
#pragma once

#include "history/leak/floor.h"

// Whether the rise could come from sampling a sawtooth, from noise, or from a random walk.
bool noise_could_explain(const struct stretch *stretch);
