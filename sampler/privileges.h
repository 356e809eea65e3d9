// What keeps the recorder going on a machine in trouble, as far as it is permitted. A child that
// was started before inherits none of it.
#pragma once

#include <stdbool.h>

// Keeps the OOM killer off us, and our code and heap in memory.
void privileges_protect_memory(void);

// Puts us ahead of ordinary processes, unless the user has chosen our priority. Gives whether it
// did.
bool privileges_raise_priority(void);
