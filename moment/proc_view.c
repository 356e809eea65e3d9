#include "moment/proc_view.h"

#include "parsers/stat.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#define USUAL_PID_MAX 32768
#define LARGEST_PID_MAX 4194304

struct view {
    const struct moment *moment;
    uint64_t page_bytes;
    int (*visit)(void *context, const struct proc_entry *entry);
    void *context;
    struct buffer text; // of the next entry
    int32_t highest_pid;
};

static const struct standing_file *find(const struct view *view, struct file_id id,
                                        enum file_kind kind)
{
    id.kind = kind;
    return file_tree_find(&view->moment->tree, &id);
}

static const char *within_proc(const char *path)
{
    return path + strlen(PROC_FOLDER);
}

// `entry` gets the path of `name` in the folder of the task that has `file`, and the text so far.
static int give_beside(struct view *view, const struct standing_file *file, const char *name,
                       struct proc_entry entry)
{
    char path[FILE_PATH_SIZE + NAME_MAX];
    const char *own = within_proc(file->path);
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(own, '/') - own), own, name);
    entry.path = path;
    entry.bytes = buffer_slice(&view->text);
    view->text.size = 0;
    return view->visit(view->context, &entry);
}

static int give_file_beside(struct view *view, const struct standing_file *file, const char *name,
                            int printed)
{
    return printed < 0 ? printed
                       : give_beside(view, file, name, (struct proc_entry){.type = PROC_FILE});
}

// The number in a column of a status line, counted from 0; 0 if there is none.
static uint64_t status_number(const struct standing_file *status, const char *key, unsigned column)
{
    struct cursor c = cursor_of(buffer_slice(&status->bytes));
    for (struct cursor line; cursor_line(&c, &line);) {
        if (!cursor_literal(&line, slice_of(key)) || !cursor_char(&line, ':'))
            continue;
        uint64_t value = 0;
        for (unsigned i = 0; i <= column; i++)
            if (!cursor_blanks(&line) || !cursor_unsigned(&line, UINT64_MAX / KIB / 2, &value))
                return 0;
        return value;
    }
    return 0;
}

static uint64_t status_pages(const struct view *view, const struct standing_file *status,
                             const char *key)
{
    return status_number(status, key, 0) * KIB / view->page_bytes;
}

static int print_statm(struct view *view, const struct standing_file *status)
{
    return buffer_printf(
        &view->text, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0 %" PRIu64 " 0\n",
        status_pages(view, status, "VmSize"), status_pages(view, status, "VmRSS"),
        status_pages(view, status, "RssFile") + status_pages(view, status, "RssShmem"),
        status_pages(view, status, "VmExe"),
        status_pages(view, status, "VmData") + status_pages(view, status, "VmStk"));
}

// Tools take the effective user from the folder's owner.
static int derive_from_status(struct view *view, const struct standing_file *status)
{
    struct proc_entry owner = {.type = PROC_OWNER,
                               .uid = (uid_t)status_number(status, "Uid", 1),
                               .gid = (gid_t)status_number(status, "Gid", 1)};
    int result = give_beside(view, status, ".", owner);
    if (result < 0 || (status->id.kind == FILE_STATUS && find(view, status->id, FILE_STATM)))
        return result;
    return give_file_beside(view, status, "statm", print_statm(view, status));
}

static int derive_comm(struct view *view, const struct standing_file *file, enum file_kind kind)
{
    struct proc_stat stat;
    struct parse_error error;
    if (find(view, file->id, kind) || stat_parse(buffer_slice(&file->bytes), &stat, &error) < 0)
        return 0;
    return give_file_beside(
        view, file, "comm",
        buffer_printf(&view->text, "%.*s\n", (int)stat.name.size, stat.name.data));
}

// maps is the first line of each of smaps' entries.
static int derive_maps(struct view *view, const struct standing_file *smaps)
{
    struct cursor c = cursor_of(buffer_slice(&smaps->bytes));
    int result = 0;
    for (struct cursor line; result == 0 && cursor_line(&c, &line);) {
        struct slice whole = cursor_rest(&line);
        uint64_t start;
        if (cursor_hex(&line, &start) && cursor_char(&line, '-'))
            result = buffer_printf(&view->text, "%.*s\n", (int)whole.size, whole.data);
    }
    return give_file_beside(view, smaps, "maps", result);
}

static int link_beside(struct view *view, const struct standing_file *file, const char *name,
                       const char *target)
{
    int result = buffer_printf(&view->text, "%s", target);
    return result < 0 ? result
                      : give_beside(view, file, name, (struct proc_entry){.type = PROC_LINK});
}

// Without --threads, the process stands for its main thread.
static int derive_from_stat(struct view *view, const struct standing_file *stat)
{
    view->highest_pid = MAX(view->highest_pid, stat->id.pid);
    struct file_id thread = {.pid = stat->id.pid, .number = stat->id.pid};
    int result = derive_comm(view, stat, FILE_COMM);
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
        if (file_kinds[kind].scope == SCOPE_THREAD && find(view, thread, kind))
            return result;
    char name[32];
    snprintf(name, sizeof name, "task/%" PRId32, stat->id.pid);
    return result < 0 ? result : link_beside(view, stat, name, "..");
}

static int derive_from_thread_stat(struct view *view, const struct standing_file *stat)
{
    int result = derive_comm(view, stat, FILE_THREAD_COMM);
    return result < 0 ? result : link_beside(view, stat, "cmdline", "../../cmdline");
}

static int give_recorded(struct view *view, const struct standing_file *file)
{
    struct proc_entry entry = {
        .path = within_proc(file->path), .type = PROC_FILE, .bytes = buffer_slice(&file->bytes)};
    if (!(file_kinds[file->id.kind].traits & TRAIT_LINK))
        return view->visit(view->context, &entry);
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%.*s", (int)entry.bytes.size,
             entry.bytes.size ? entry.bytes.data : "");
    entry.type = PROC_LINK;
    entry.bytes = slice_of(target);
    return target[0] ? view->visit(view->context, &entry) : 0;
}

static int take_file(void *context, const struct standing_file *file)
{
    struct view *view = context;
    if (!slice_starts_with(slice_of(file->path), SLICE(PROC_FOLDER)))
        return 0;
    int result = give_recorded(view, file);
    if (result < 0)
        return result;
    switch (file->id.kind) {
    case FILE_STAT:
        return derive_from_stat(view, file);
    case FILE_THREAD_STAT:
        return derive_from_thread_stat(view, file);
    case FILE_STATUS:
    case FILE_THREAD_STATUS:
        return derive_from_status(view, file);
    case FILE_SMAPS:
        return derive_maps(view, file);
    default:
        return 0;
    }
}

static int give_text(struct view *view, const char *path, int printed)
{
    struct proc_entry entry = {.path = path, .type = PROC_FILE, .bytes = buffer_slice(&view->text)};
    view->text.size = 0;
    return printed < 0 ? printed : view->visit(view->context, &entry);
}

static int print_uptime(struct view *view)
{
    uint64_t hundredths = view->moment->frame.start_ns / (10 * NS_PER_MS);
    return buffer_printf(&view->text, "%" PRIu64 ".%02" PRIu64 " 0.00\n", hundredths / 100,
                         hundredths % 100);
}

static int print_loadavg(struct view *view)
{
    return buffer_printf(&view->text, "0.00 0.00 0.00 0/0 %" PRId32 "\n", view->highest_pid);
}

static int print_cpu_times(struct view *view)
{
    const struct frame *frame = &view->moment->frame;
    uint64_t boot_ns = frame->realtime_ns - MIN(frame->realtime_ns, frame->start_ns);
    return buffer_printf(&view->text,
                         "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\nbtime %" PRIu64 "\n",
                         (uint64_t)(boot_ns / NS_PER_S));
}

static int print_version(struct view *view)
{
    const struct manifest *manifest = &view->moment->manifest;
    return buffer_printf(&view->text, "Linux version %s %s\n", manifest->kernel_release,
                         manifest->kernel_version);
}

// procps counts the processors here before it reads their times.
static int print_cpuinfo(struct view *view)
{
    int result = 0;
    for (uint64_t cpu = 0; cpu < MAX(view->moment->manifest.cpus, 1) && result == 0; cpu++)
        result = buffer_printf(&view->text, "processor\t: %" PRIu64 "\n\n", cpu);
    return result;
}

static int derive_machine_files(struct view *view)
{
    static const struct {
        enum file_kind kind;
        int (*print)(struct view *view);
    } stand_ins[] = {
        {FILE_UPTIME, print_uptime},
        {FILE_LOADAVG, print_loadavg},
        {FILE_CPU_TIMES, print_cpu_times},
        {FILE_VERSION, print_version},
    };
    int result = give_text(view, "cpuinfo", print_cpuinfo(view));
    for (size_t i = 0; i < COUNT_OF(stand_ins) && result == 0; i++)
        if (!find(view, (struct file_id){0}, stand_ins[i].kind))
            result = give_text(view, file_kinds[stand_ins[i].kind].name, stand_ins[i].print(view));
    return result;
}

static int derive_settings(struct view *view)
{
    const struct manifest *manifest = &view->moment->manifest;
    const char *const settings[][2] = {
        {"sys/kernel/hostname", manifest->host},
        {"sys/kernel/osrelease", manifest->kernel_release},
        {"sys/kernel/random/boot_id", manifest->boot_id},
    };
    // ps and top size their columns by it.
    int pid_max = view->highest_pid < USUAL_PID_MAX ? USUAL_PID_MAX : LARGEST_PID_MAX;
    int result = give_text(view, "sys/kernel/pid_max", buffer_printf(&view->text, "%d\n", pid_max));
    for (size_t i = 0; i < COUNT_OF(settings) && result == 0; i++)
        if (settings[i][1][0])
            result =
                give_text(view, settings[i][0], buffer_printf(&view->text, "%s\n", settings[i][1]));
    return result;
}

int proc_view_visit(const struct moment *moment, uint64_t page_bytes,
                    int (*visit)(void *context, const struct proc_entry *entry), void *context)
{
    struct view view = {
        .moment = moment, .page_bytes = page_bytes, .visit = visit, .context = context};
    int result = file_tree_visit(&moment->tree, take_file, &view);
    if (result == 0)
        result = derive_machine_files(&view);
    if (result == 0)
        result = derive_settings(&view);
    buffer_done(&view.text);
    return result;
}
