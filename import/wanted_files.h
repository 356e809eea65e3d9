// Which files of an archive or a folder are of use to any format that we read.
#pragma once

#include "archive/gather.h"

extern const struct gather_rules wanted_files;
