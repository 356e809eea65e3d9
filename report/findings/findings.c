#include "report/findings.h"

#include "report/findings/sections.h"

#include <stdlib.h>

static const struct {
    const char *name;
    bool is_trouble;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_NO_EVIDENCE] = {"no_evidence", false},
    [FINDING_DAMAGED] = {"damaged", false},
    [FINDING_RESTART_LOOP] = {"restart_loop", true},
    [FINDING_KILL] = {"kill", true},
    [FINDING_REBOOT] = {"reboot", true},
    [FINDING_LEAK] = {"leak", true},
    [FINDING_THROTTLED] = {"throttled", true},
    [FINDING_STUCK] = {"stuck", true},
    [FINDING_GROWTH] = {"growth", true},
    [FINDING_GAP] = {"gap", false},
    [FINDING_DOUBT] = {"doubt", false},
};

void findings_done(finding_list *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        buffer_done(&findings->items[i].text);
        buffer_done(&findings->items[i].command);
    }
    free(findings->items);
}

const char *finding_kind_name(enum finding_kind kind)
{
    return kinds[kind].name;
}

bool finding_is_trouble(const struct finding *finding)
{
    return kinds[finding->kind].is_trouble;
}

int findings_build(struct summary *summary)
{
    struct finding_writer writer = {.summary = summary, .history = summary->history};
    findings_add_input_limits(&writer);
    findings_add_restart_loops(&writer);
    findings_add_kills(&writer);
    findings_add_reboots(&writer);
    findings_add_stalls(&writer);
    findings_add_leaks(&writer);
    findings_add_growth(&writer);
    findings_add_gaps(&writer);
    findings_add_doubts(&writer);
    return writer.error;
}
