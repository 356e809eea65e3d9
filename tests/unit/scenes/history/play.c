#include "tests/unit/scenes/history/play.h"

struct history history;
struct stage stage;
struct summary summary;

static void begin(void)
{
    history = (struct history){0};
    summary = (struct summary){0};
    stage_init(&stage, history_sink(&history), NS_PER_S);
}

void finish_recording(void)
{
    if (history.finished)
        return;
    stage_finish(&stage);
    assert_ok(summary_build(&summary, &history));
}

static void end(void)
{
    finish_recording();
    summary_done(&summary);
    history_done(&history);
    forget_ramps();
    forget_report();
    forget_shape();
}

int main(int argc, char **argv)
{
    static const struct verb *const verbs[] = {moves,          kill_moves,  kill_checks,
                                               subject_checks, shape_verbs, NULL};
    return script_main(argc, argv, &(struct player){begin, end, verbs});
}
