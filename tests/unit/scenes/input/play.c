#include "tests/unit/scenes/input/play.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static char folder[256];

void expect_result(int result, const char *message)
{
    if (result < 0 && !is_given("error"))
        statement_complain("failed with %s: %s", errno_name(-result), message);
    expect_text("error", slice_of(result < 0 ? errno_name(-result) : ""));
    expect_text("message", slice_of(message));
}

static void begin(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/proctape-scene-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(folder));
    assert_ok(chdir(folder));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void end(void)
{
    forget_faults();
    forget_reading();
    forget_recording();
    facts_forget();
    assert_ok(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
}

int main(int argc, char **argv)
{
    static const struct verb *const verbs[] = {file_verbs,      snapshot_verbs, reading_verbs,
                                               recording_verbs, fault_verbs,    NULL};
    return script_main(argc, argv, &(struct player){begin, end, verbs});
}
