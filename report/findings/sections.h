// Each adds the findings of its kinds, the most important first.
#pragma once

#include "report/findings/writer.h"

void findings_add_input_limits(struct finding_writer *writer); // no evidence, damage
void findings_add_restart_loops(struct finding_writer *writer);
void findings_add_kills(struct finding_writer *writer);
void findings_add_reboots(struct finding_writer *writer);
void findings_add_leaks(struct finding_writer *writer);
void findings_add_stalls(struct finding_writer *writer); // throttled, stuck
void findings_add_growth(struct finding_writer *writer);
void findings_add_gaps(struct finding_writer *writer);
void findings_add_doubts(struct finding_writer *writer);

// Of one kind. The JSON's other members have them all.
#define FINDINGS_OF_A_KIND 32
