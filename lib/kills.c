// The public face of parsers/logs/.
#include "lib/boundary.h"
#include "parsers/logs/kill_report.h"
#include "parsers/logs/kill_splitter.h"

static struct proctape_optional unless_negative(int64_t value)
{
    return boundary_optional(value >= 0, (uint64_t)value);
}

static struct proctape_kill public_kill(const struct kill_report *report,
                                        const struct logged_kill *kill)
{
    static const int32_t killers[] = {
        [LOG_KILLER_OOM] = PROCTAPE_KILLER_OOM,
        [LOG_KILLER_LOW_MEMORY] = PROCTAPE_KILLER_LOW_MEMORY,
        [LOG_KILLER_EARLYOOM] = PROCTAPE_KILLER_EARLYOOM,
        [LOG_KILLER_OOMD] = PROCTAPE_KILLER_OOMD,
    };
    return (struct proctape_kill){
        .struct_size = sizeof(struct proctape_kill),
        .killer = killers[report->killer],
        .is_certain = kill->evidence == EVIDENCE_KILLED,
        .is_at_cgroup_limit = report->scope == OOM_SCOPE_CGROUP,
        .pid = kill->pid,
        .asker_pid = report->asker_pid,
        .name = boundary_bytes(kill->name),
        .cgroup = boundary_bytes(kill->cgroup),
        .asker_name = boundary_bytes(report->asker),
        .limit_cgroup = boundary_bytes(report->cgroup),
        .report = boundary_bytes(report->text),
        .uptime_ns = boundary_optional(kill->time.has_uptime, kill->time.uptime_ns),
        .limit_bytes = unless_negative(report->limit_bytes),
        .rss_bytes = unless_negative(kill->rss_bytes),
        .anon_bytes = unless_negative(kill->anon_bytes),
        .file_bytes = unless_negative(kill->file_bytes),
        .shmem_bytes = unless_negative(kill->shmem_bytes),
        .swap_bytes = unless_negative(kill->swap_bytes),
    };
}

static int give_kills(struct slice text, uint64_t page_bytes,
                      int (*visit)(void *context, const struct proctape_kill *kill), void *context)
{
    struct kill_report report = kill_report_parse(text, page_bytes);
    struct report_position position = {0};
    int result = 0;
    for (struct logged_kill kill;
         result == 0 && kill_report_next_kill(&report, &position, &kill);) {
        struct proctape_kill given = public_kill(&report, &kill);
        result = visit(context, &given);
    }
    return result;
}

static bool is_page_size_or_zero(uint64_t bytes)
{
    return bytes == 0 || (bytes >= KIB && bytes <= GIB && (bytes & (bytes - 1)) == 0);
}

int proctape_parse_kills(struct proctape_bytes log, uint64_t page_bytes,
                         int (*visit)(void *context, const struct proctape_kill *kill),
                         void *context)
{
    if (!is_page_size_or_zero(page_bytes))
        return -EINVAL;
    struct kill_splitter splitter = {0};
    struct cursor rest = cursor_of(boundary_slice(log));
    struct cursor report = {.data = rest.data};
    int result = 0;
    for (struct cursor line; result == 0 && cursor_line(&rest, &line);) {
        struct kill_line parsed;
        enum line_role role = kill_splitter_take(&splitter, cursor_rest(&line), &parsed);
        if (role == LINE_BEGINS) {
            result = give_kills(cursor_rest(&report), page_bytes, visit, context);
            report.at = line.at;
        }
        if (role != LINE_IGNORED)
            report.end = rest.at;
    }
    return result ? result : give_kills(cursor_rest(&report), page_bytes, visit, context);
}

static struct proctape_optional task_value(const struct oom_task *task, enum oom_column column)
{
    return boundary_optional(task->present & BIT(column), (uint64_t)task->values[column]);
}

int proctape_parse_oom_tasks(struct proctape_bytes text, uint64_t page_bytes,
                             int (*visit)(void *context, const struct proctape_oom_task *task),
                             void *context)
{
    if (!is_page_size_or_zero(page_bytes))
        return -EINVAL;
    struct kill_report report = kill_report_parse(boundary_slice(text), page_bytes);
    struct report_position position = {0};
    int result = 0;
    for (struct oom_task task; result == 0 && kill_report_next_task(&report, &position, &task);) {
        struct proctape_oom_task given = {
            .struct_size = sizeof given,
            .pid = task.pid,
            .is_thread = task.is_thread,
            .name = boundary_bytes(task.name),
            .uid = task_value(&task, OOM_TASK_UID),
            .virtual_bytes = task_value(&task, OOM_TASK_VIRT),
            .rss_bytes = task_value(&task, OOM_TASK_RSS),
            .swap_bytes = task_value(&task, OOM_TASK_SWAP),
        };
        result = visit(context, &given);
    }
    return result;
}
