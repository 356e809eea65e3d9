// What the verbs of tests/scenes/history/ share. Moves play the engine's part; the first check ends
// the recording.
#pragma once

#include "history/amount.h"
#include "history/history.h"
#include "report/summary/summary.h"
#include "tests/unit/history/stage.h"
#include "tests/unit/scenes/metric_keys.h"
#include "tests/unit/scenes/script.h"
#include "tests/unit/scenes/statement.h"

#define KILL_KINDS "oom lmk oomd earlyoom signal"
#define KILL_SCOPES "unknown machine cgroup nodes sysrq"
#define GAP_CAUSES                                                                                 \
    "unknown starved stopped suspended slow_sample slow_output disk_full no_resources "            \
    "throttle_removed restart reboot missing_frames"

extern struct history history;
extern struct stage stage;
extern struct summary summary;

void finish_recording(void);

void forget_ramps(void);
void forget_report(void);
void forget_shape(void);

extern const struct verb moves[], kill_moves[], kill_checks[], subject_checks[], shape_verbs[];
