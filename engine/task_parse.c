#include "engine/task_parse.h"

#include "parsers/program_mark.h"

#include <xxhash.h>

// `read_bytes` is 0 for all of them.
static struct parsed_bytes parsed_bytes_of(struct slice bytes, size_t read_bytes)
{
    size_t size = read_bytes ? read_bytes : bytes.size;
    return (struct parsed_bytes){XXH3_64bits(bytes.data, size), (uint32_t)size, read_bytes == 0};
}

bool task_parse_is_repeat(struct slice bytes, struct parsed_bytes before)
{
    return before.size > 0 &&
           (before.is_whole ? before.size == bytes.size : before.size <= bytes.size) &&
           XXH3_64bits(bytes.data, before.size) == before.hash;
}

static struct stat_figures figures_of_stat(const struct proc_stat *stat)
{
    return (struct stat_figures){
        .state = stat->state,
        .is_kthread = stat->flags & STAT_FLAG_KTHREAD,
        .is_unexeced_fork = stat->flags & STAT_FLAG_FORKNOEXEC,
        .wait_status = stat->exit_code <= UINT16_MAX ? (uint16_t)stat->exit_code : 0,
        .ppid = stat->ppid,
        .minor_faults = stat->minor_faults,
        .major_faults = stat->major_faults,
        .utime_ticks = stat->utime_ticks,
        .stime_ticks = stat->stime_ticks,
        .threads = stat->threads,
        .start_ticks = stat->start_ticks,
        .vsize_bytes = stat->vsize_bytes,
        .rss_pages = stat->rss_pages,
        .program_mark = stat_program_mark(stat),
    };
}

static void place_name(struct slice bytes, struct slice name, struct task_parse *out)
{
    out->name_at = name.size > 0 ? (uint32_t)(name.data - bytes.data) : 0;
    out->name_size = (uint32_t)name.size;
}

static int parse_stat(struct slice bytes, struct task_parse *out, struct parse_error *error)
{
    struct proc_stat stat;
    int result = stat_parse(bytes, &stat, error);
    if (result < 0)
        return result;
    out->bytes = parsed_bytes_of(bytes, 0);
    place_name(bytes, stat.name, out);
    out->stat = figures_of_stat(&stat);
    return 0;
}

static int parse_status(struct slice bytes, struct task_parse *out, struct parse_error *error)
{
    struct proc_status status;
    int result = status_parse(bytes, &status, error);
    if (result < 0)
        return result;
    out->bytes = parsed_bytes_of(bytes, status.read_bytes);
    place_name(bytes, status.escaped_name, out);
    out->status = (struct status_figures){status.state, status.has_name, status.present, {0}};
    memcpy(out->status.values, status.values, sizeof status.values);
    out->nspid_count = status.nspid_count;
    memcpy(out->nspid, status.nspid, sizeof status.nspid);
    return 0;
}

int task_parse(enum file_kind kind, struct slice bytes, struct task_parse *out,
               struct parse_error *error)
{
    return kind == FILE_STAT || kind == FILE_THREAD_STAT ? parse_stat(bytes, out, error)
                                                         : parse_status(bytes, out, error);
}
