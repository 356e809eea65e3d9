#include "fuzz/input_checks.h"

#include "fuzz/archive_script.h"
#include "fuzz/harness.h"
#include "fuzz/seek_properties.h"
#include "fuzz/turns.h"
#include "moment/extract.h"

#include <ftw.h>
#include <sys/mman.h>
#include <unistd.h>

#define TURNS 64
#define OPEN_FOLDERS 12

enum check {
    CHECK_OUTPUTS,
    CHECK_SEEKS,
    CHECK_EXTRACTION,
    CHECK_COUNT
};

// The files are in memory, and serve every run: making one costs more than most runs do.
static void add_file(struct replayed *input, struct slice bytes)
{
    static struct {
        int fd;
        char path[32];
    } files[MOST_SCRIPTED_ARCHIVES];
    static const char *paths[MOST_SCRIPTED_ARCHIVES];
    size_t i = input->path_count++;
    if (!paths[i]) {
        files[i].fd = memfd_create("input", 0);
        snprintf(files[i].path, sizeof files[i].path, "/proc/self/fd/%d", files[i].fd);
        paths[i] = files[i].path;
    }
    REQUIRE(ftruncate(files[i].fd, (off_t)bytes.size) == 0);
    REQUIRE(bytes.size == 0 ||
            pwrite(files[i].fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
    input->paths = paths;
}

static int remove_path(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    return remove(path);
}

static void extract_and_replay(const char *path)
{
    char folder[] = "/tmp/proctape-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    struct replayed extracted = {.paths = (const char *[]){folder}, .path_count = 1};
    struct failure failure = {0};
    uint64_t files;
    if (extract_frame(&path, 1, &(struct input_options){0}, 0, folder, &failure, &files) == 0)
        input_replay(&extracted, true);
    REQUIRE(nftw(folder, remove_path, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
}

void check_input(struct slice bytes, enum reach reach)
{
    uint64_t checks = checks_due(bytes, CHECK_COUNT, TURNS);
    struct replayed input = {.piped = bytes, .reach = reach};
    if (slice_starts_with(bytes, SLICE("@"))) {
        const struct scripted_archives *archives = archive_script_run(bytes);
        input.piped = buffer_slice(&archives->bytes[0]);
        for (size_t i = 0; i < archives->count && (archives->count > 1 || checks); i++)
            add_file(&input, buffer_slice(&archives->bytes[i]));
    }
    if (!input_replay(&input, checks & BIT(CHECK_OUTPUTS)))
        return;

    if (checks & BIT(CHECK_EXTRACTION) && slice_starts_with(bytes, SLICE("@x")))
        extract_and_replay(input.paths[0]);
    if (checks & BIT(CHECK_SEEKS)) {
        if (!input.paths)
            add_file(&input, bytes);
        check_seeks(input.paths, input.path_count);
    }
}
