// The answer in sentences. The text report, the JSON, the page and `top` all show these.
#pragma once

#include "base/buffer.h"

// From the most important to the least.
enum finding_kind {
    FINDING_NO_EVIDENCE, // the input cannot answer the question
    FINDING_DAMAGED,
    FINDING_RESTART_LOOP,
    FINDING_KILL,
    FINDING_REBOOT,
    FINDING_THROTTLED,
    FINDING_STUCK,
    FINDING_LEAK,
    FINDING_GROWTH, // large, in too few samples to be judged
    FINDING_GAP,
    FINDING_DOUBT,
    FINDING_KIND_COUNT
};

struct subject;

// Its texts are printable UTF-8, with strangers' text already spelled out.
struct finding {
    enum finding_kind kind;
    struct buffer text;    // whole sentences on one line; the first can stand alone
    struct buffer command; // what to run next, quoted for a shell; may be empty
    bool has_time;
    uint64_t ts_ns;                // when it happened or began
    const struct subject *subject; // whom it is about; may be NULL
};

typedef LIST(struct finding) finding_list;

struct summary;

// Fills the list of a summary whose other members are ready.
MUST_CHECK int findings_build(struct summary *summary);
void findings_done(finding_list *findings);

const char *finding_kind_name(enum finding_kind kind); // as in the JSON

// Whether it tells of trouble on the machine, and not of a limit of the input.
bool finding_is_trouble(const struct finding *finding);
