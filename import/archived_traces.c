#include "import/archived_traces.h"

#include "import/formats.h"

static bool is_loose_trace(struct slice path)
{
    struct classified file;
    return classify_path(path, &file) && file.tree == TREE_LOOSE_TRACE;
}

// Gives 1 if it has files of /proc, a log that goes by its name, or a text trace.
static int has_other_use(struct import *import, const struct opened_input *input)
{
    for (size_t i = input->files.first; i < input->files.end; i++) {
        struct slice path = slice_of(import->spool->files.items[i].path);
        if (import->reading->rules->max_bytes(path) > 0 && !is_loose_trace(path))
            return 1;
    }
    for (size_t i = input->files.first; i < input->files.end; i++) {
        const struct spooled *member = &import->spool->files.items[i];
        if (member->type != MEMBER_FILE || !is_loose_trace(slice_of(member->path)))
            continue;
        CLEANUP(import_file_close) struct import_file *file = NULL;
        int result = import_file_open(import, input, member, &file);
        if (result < 0)
            return result == -EBADMSG ? 1 : result;
        if (import_marked_format_of(import_file_head(file))->open == text_stream_open)
            return 1;
    }
    return 0;
}

// An input's files are one run in the spool, so the archive's own are listed again after the new.
static int list_again(struct spool *spool, struct spool_range files)
{
    for (size_t i = files.first; i < files.end; i++) {
        struct spooled old = spool->files.items[i];
        struct member member = {.type = old.type, .path = slice_of(old.path), .date_s = old.date_s};
        if (old.type != MEMBER_FILE || is_loose_trace(member.path))
            continue;
        int result = spool_add(spool, SLICE(""), &member);
        if (result < 0)
            return result;
        spool->files.items[spool->files.count - 1].offset = old.offset;
        spool->files.items[spool->files.count - 1].size = old.size;
    }
    return 0;
}

// One that is refused costs only itself.
static int unpack(struct import *import, struct spool *spool, struct opened_input *input,
                  struct import_file *file, const struct import_format *format)
{
    char *message = import->reading->failure->message;
    bool had_failure = message[0] != '\0';
    size_t first = spool->files.count;
    struct unpacking to = {import->reading, spool, import_file_source(file), file->name.data};
    int result = import_file_explain(import, file, format->unpack(&to));
    if (result == -EINVAL && !had_failure) {
        read_context_warn(import->reading, "%s", message);
        message[0] = '\0';
        return 0;
    }
    if (result == -EBADMSG)
        input->damage = result;
    if (result == 0 || result == -EBADMSG)
        result = list_again(spool, input->files);
    if (result == 0)
        result = spool_settle(spool, first);
    input->files = (struct spool_range){first, spool->files.count};
    input->has_unpacked_trace = true;
    return result;
}

static void warn_not_read(const struct import *import, const struct import_file *file,
                          const char *others)
{
    read_context_warn(import->reading, "%s is not read beside %s; give it as an input of its own",
                      file->name.data, others);
}

// Nothing else reads these, so their damage is no failure.
static int name_unread_traces(struct import *import, const struct opened_input *input)
{
    char *message = import->reading->failure->message;
    bool had_failure = message[0] != '\0';
    for (size_t i = input->files.first; i < input->files.end; i++) {
        const struct spooled *member = &import->spool->files.items[i];
        if (member->type != MEMBER_FILE ||
            !import->reading->rules->may_be_saved_trace(slice_of(member->path)))
            continue;
        CLEANUP(import_file_close) struct import_file *file = NULL;
        int result = import_file_open(import, input, member, &file);
        if (result < 0 && !read_error_repeats(result))
            return result;
        if (result == 0 && import_marked_format_of(import_file_head(file))->unpack)
            warn_not_read(import, file, "the input's other files");
        if (!had_failure)
            message[0] = '\0';
    }
    return 0;
}

int archived_trace_unpack(struct import *import, struct spool *spool, struct opened_input *input)
{
    if (input->kind != INPUT_SPOOLED)
        return 0;
    int result = has_other_use(import, input);
    if (result != 0)
        return result < 0 ? result : name_unread_traces(import, input);
    struct spool_range files = input->files;
    for (size_t i = files.first; i < files.end && result == 0; i++) {
        struct spooled member = spool->files.items[i]; // the list moves as it grows
        struct slice path = slice_of(member.path);
        if (member.type != MEMBER_FILE ||
            !(is_loose_trace(path) || import->reading->rules->is_last_resort(path)))
            continue;
        CLEANUP(import_file_close) struct import_file *file = NULL;
        if ((result = import_file_open(import, input, &member, &file)) < 0)
            return result == -EBADMSG ? 0 : result; // whoever reads it next says so
        const struct import_format *format = import_marked_format_of(import_file_head(file));
        if (format->unpack && input->has_unpacked_trace)
            warn_not_read(import, file, "another trace");
        else if (format->unpack)
            result = unpack(import, spool, input, file, format);
    }
    return result;
}
