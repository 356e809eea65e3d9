#include "import/classify.h"

#include "parsers/cursor.h"

#define CGROUP_FOLDER "sys/fs/cgroup/"
#define MOST_NAMES 8 // sys/devices/system/cpu/cpu0/cpufreq/stats/time_in_state

bool classify_is_named_proc(struct slice root)
{
    return path_last_name_is(root, SLICE(PROC_FOLDER));
}

// Whether the last names of `path` are those of such a file in its tree.
static bool classify_as(enum file_kind kind, struct slice path, struct classified *out)
{
    struct slice folder = SLICE(PROC_FOLDER);
    out->tree = TREE_PROC;
    if (file_kinds[kind].scope == SCOPE_FTRACE) {
        folder = SLICE(TRACEFS_FOLDER);
        out->tree = TREE_TRACEFS;
    } else if (file_kinds[kind].scope == SCOPE_CPUFREQ) {
        folder = SLICE("");
        out->tree = TREE_CPUFREQ;
    }
    out->root = path;
    for (int names = 0; names < MOST_NAMES && out->root.size > 0; names++) {
        out->root = path_folder(out->root);
        struct slice rest = {path.data + out->root.size, path.size - out->root.size};
        if (file_id_parse_as(kind, folder, rest, &out->id))
            return true;
    }
    return false;
}

// PID/task/TID has most of a process's files again, and per_cpu/cpuN/trace a part of the trace.
static bool repeats_another_file(const struct classified *file)
{
    struct slice above = path_folder(file->root);
    if (file->id.kind == FILE_FTRACE_TEXT)
        return path_last_name_is(above, SLICE("per_cpu/"));
    return path_last_name_is(file->root, SLICE("task/")) && path_last_name_is_number(above);
}

static bool is_named_like_a_trace(struct slice path)
{
    const struct slice endings[] = {SLICE("trace.txt"), SLICE("trace.log"), SLICE(".trace"),
                                    SLICE(".ftrace")};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(path, endings[i]))
            return true;
    return false;
}

// Rotation adds to these names, and sos adds a command's arguments. /proc/kmsg is not among them,
// since reading takes its lines away.
bool classify_is_named_like_a_log(struct slice path)
{
    static const char *const starts[] = {
        "dmesg",   "messages", "syslog",    "kern.log",  "kernel.log",      "journalctl",
        "journal", "logcat",   "bugreport", "last_kmsg", "console-ramoops", "vmcore-dmesg",
    };
    static const char *const endings[] = {".log", ".txt", ".out", ".old",
                                          ".gz",  ".xz",  ".zst", ".bz2"};
    struct cursor name = cursor_at(path, path_folder(path).size);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct cursor rest = name;
        struct cursor before;
        if (cursor_peek(&name) != starts[i][0] || !cursor_literal(&rest, slice_of(starts[i])))
            continue;
        // Not messages.mo or syslog.conf.
        bool fits =
            !cursor_until_last(&rest, '.', &before) || byte_is_digit((char)cursor_peek(&rest));
        for (size_t j = 0; j < COUNT_OF(endings); j++)
            fits |= slice_ends_with(path, slice_of(endings[j]));
        return fits;
    }
    return false;
}

// The first such folder counts, since a cgroup can have any name.
static bool find_cgroup_root(struct slice path, struct slice *root)
{
    const char *found = path.data;
    if (!slice_starts_with(path, SLICE(CGROUP_FOLDER))) {
        found = path.size ? memmem(path.data, path.size, "/" CGROUP_FOLDER, sizeof CGROUP_FOLDER)
                          : NULL;
        if (!found)
            return false;
        found++;
    }
    *root = (struct slice){path.data, (size_t)(found - path.data)};
    return true;
}

static bool classify_cgroup_file(struct slice path, struct slice root, struct classified *out)
{
    size_t start = root.size + strlen(CGROUP_FOLDER) - 1;
    size_t end = path_folder(path).size;
    struct slice name = {path.data + end, path.size - end};
    for (enum file_kind kind = FILE_CGROUP_STAT; kind < FILE_KIND_COUNT && end > start; kind++) {
        if (slice_equals(name, slice_of(file_kinds[kind].name))) {
            *out = (struct classified){
                TREE_CGROUP, root, {.kind = kind, .event = {path.data + start, end - start}}};
            return true;
        }
    }
    return false;
}

bool classify_path(struct slice path, struct classified *out)
{
    struct slice root;
    if (find_cgroup_root(path, &root))
        return classify_cgroup_file(path, root, out);
    if (path_last_name_is(path, SLICE(CAPTURE_SETTINGS_NAME))) {
        *out = (struct classified){TREE_SETTINGS, path_folder(path), {.kind = FILE_VERSION}};
        return true;
    }
    if (is_named_like_a_trace(path)) {
        *out = (struct classified){TREE_LOOSE_TRACE, path, {.kind = FILE_FTRACE_TEXT}};
        return true;
    }
    if (classify_is_named_like_a_log(path)) {
        *out = (struct classified){TREE_LOG, path, {.kind = FILE_LOG_TEXT}};
        return true;
    }
    // The longest match stands: 1/task/7/stat is a thread's, although 7/stat and stat also fit.
    bool found = false;
    for (enum file_kind kind = 0; (kind = file_kind_ending_like(path, kind)) < FILE_KIND_COUNT;
         kind++) {
        struct classified candidate;
        if (file_kinds[kind].max_bytes > 0 && classify_as(kind, path, &candidate) &&
            (!found || candidate.root.size < out->root.size)) {
            *out = candidate;
            found = true;
        }
    }
    return found && !repeats_another_file(out);
}

bool classify_is_packed(struct slice path)
{
    struct classified inner;
    if (slice_ends_with(path, SLICE(".tar.gz")))
        return path_last_name_is(path_folder(path), SLICE("events/"));
    // A log is decompressed as it is searched, and keeps its name.
    return slice_ends_with(path, SLICE(".gz")) && !classify_is_named_like_a_log(path) &&
           classify_path((struct slice){path.data, path.size - strlen(".gz")}, &inner);
}
