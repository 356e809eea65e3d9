#include "import/wanted_files.h"

#include "archive/path.h"
#include "import/classify.h"
#include "parsers/logs/scan.h"
#include "snapshot/format/layout.h"

static uint64_t max_bytes(struct slice path)
{
    struct entry_name entry;
    if (entry_name_parse(path, &entry) && entry.role != ENTRY_UNKNOWN_FILE)
        return entry_max_bytes(&entry);
    struct classified file;
    if (classify_path(path, &file))
        return file_kind_is_stream(file.id.kind) ? UINT64_MAX : file_kinds[file.id.kind].max_bytes;
    if (classify_is_packed(path))
        return UINT64_MAX;
    return entry_name_parse(path, &entry) ? entry_max_bytes(&entry) : 0;
}

static enum oversize oversize(struct slice path)
{
    struct entry_name entry;
    struct classified file;
    if (!classify_path(path, &file))
        return entry_name_parse(path, &entry) && entry.role == ENTRY_UNKNOWN_FILE ? OVERSIZE_SKIP
                                                                                  : OVERSIZE_FAIL;
    return file_kinds[file.id.kind].scope == SCOPE_MACHINE && !classify_is_named_proc(file.root)
               ? OVERSIZE_WARN
               : OVERSIZE_FAIL;
}

static enum packing packing(struct slice path)
{
    if (!classify_is_packed(path))
        return PACKING_NONE;
    // A text trace is decompressed as it is read, if it is read at all.
    struct slice inner = {path.data, path.size - strlen(".gz")};
    struct classified file;
    return classify_path(inner, &file) && file.id.kind == FILE_FTRACE_TEXT ? PACKING_KEEP
                                                                           : PACKING_UNPACK;
}

// A log or a saved trace that somebody has zipped to attach it.
static bool is_last_resort(struct slice path)
{
    static const char *const endings[] = {".log",  ".txt",    ".out",    ".dat",     ".html",
                                          ".json", ".atrace", ".ctrace", ".systrace"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(path, slice_of(endings[i])))
            return true;
    return false;
}

// An sos report has many a page and much JSON, so these must also have the word in their name.
static bool may_be_saved_trace(struct slice path)
{
    struct cursor name = cursor_at(path, path_folder(path).size);
    return is_last_resort(path) && max_bytes(path) == 0 &&
           (slice_ends_with(path, SLICE(".dat")) || scan_has(name, SLICE("trace")));
}

const struct gather_rules wanted_files = {max_bytes, oversize, packing, is_last_resort,
                                          may_be_saved_trace};
