#include "engine/sink_tee.h"

#define FORWARD(call, type)                                                                        \
    static int tee_##call(void *context, const struct type *argument)                              \
    {                                                                                              \
        const struct sink_tee *tee = context;                                                      \
        int result = tee->first.call ? tee->first.call(tee->first.context, argument) : 0;          \
        if (result == 0 && tee->second.call)                                                       \
            result = tee->second.call(tee->second.context, argument);                              \
        return result;                                                                             \
    }

FORWARD(manifest, manifest)
FORWARD(gap, gap)
FORWARD(sample, frame_changes)
FORWARD(ftrace, ftrace_batch)
FORWARD(derived, derived_counter)
FORWARD(kill, kill)
FORWARD(end, process_end)

static int tee_finish(void *context)
{
    const struct sink_tee *tee = context;
    int result = tee->first.finish ? tee->first.finish(tee->first.context) : 0;
    int second = tee->second.finish ? tee->second.finish(tee->second.context) : 0;
    return result < 0 ? result : second;
}

#define IF_TAKEN(call) .call = tee->first.call || tee->second.call ? tee_##call : NULL

struct sink sink_tee(struct sink_tee *tee)
{
    return (struct sink){IF_TAKEN(manifest), IF_TAKEN(gap),     IF_TAKEN(sample),
                         IF_TAKEN(ftrace),   IF_TAKEN(derived), IF_TAKEN(kill),
                         IF_TAKEN(end),      IF_TAKEN(finish),  .context = tee};
}
