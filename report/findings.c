#include "report/findings.h"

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
        buffer_done(&findings->items[i].group);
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
