#include "cli/losses.h"

#include "base/quantity.h"
#include "cli/message.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static void warn_count(uint64_t count, const char *noun, const char *rest)
{
    if (count > 0)
        message_warning("%" PRIu64 " %s%s %s", count, noun, plural(count, "s"), rest);
}

void losses_warn_of_denials(const struct engine_stats *stats)
{
    char list[1024] = "";
    size_t size = 0;
    for (enum file_kind kind = 0; kind < FILE_KIND_COUNT && size < sizeof list; kind++)
        if (stats->denied[kind] > 0)
            size += (size_t)snprintf(list + size, sizeof list - size, "%s%s%s (%" PRIu64 ")",
                                     size ? ", " : "",
                                     file_kinds[kind].scope == SCOPE_THREAD ? "task/" : "",
                                     file_kinds[kind].name, stats->denied[kind]);
    if (size > 0)
        message_warning(
            "permission denied, not allowed to read: %s; run with more privilege to see them",
            list);
}

static void warn_unreadable(const struct engine_stats *stats)
{
    uint64_t count = stats->unreadable_files;
    struct file_id id;
    if (count == 0 || !file_id_parse(slice_of(stats->first_unreadable_path), &id))
        return;
    char cause[128];
    if (stats->first_unreadable_error == EFBIG)
        snprintf(cause, sizeof cause, "larger than the limit of %s",
                 quantity_format_size((int64_t)file_kinds[id.kind].max_bytes).text);
    else
        snprintf(cause, sizeof cause, "%s", strerror(stats->first_unreadable_error));
    message_warning("%" PRIu64 " unreadable file%s left out; the first is %s: %s", count,
                    plural(count, "s"), stats->first_unreadable_path, cause);
}

static void warn_ftrace(const struct ftrace_totals *totals)
{
    if (totals->losses > 0 || totals->lost_events > 0)
        message_warning("ftrace lost %" PRIu64 " or more events in %" PRIu64 " gap%s; a larger "
                        "--ftrace-buffer helps",
                        totals->lost_events, totals->losses, plural(totals->losses, "s"));
    warn_count(totals->bad_pages, "bad ftrace page", "skipped");
    warn_count(totals->bad_records, "bad ftrace record", "skipped");
    warn_count(totals->bad_lines, "bad trace line", "skipped");
    warn_count(totals->unknown_events, "ftrace event", "without a format file skipped");
    warn_count(totals->rss_negative_sizes, "rss_stat event", "with a negative size dropped");
    warn_count(totals->rss_unknown_members, "rss_stat event",
               "of an unknown member counted as mem.unknown");
    if (totals->rss_unknown_owners > 0)
        message_info("%" PRIu64 " rss_stat event%s had no known owner", totals->rss_unknown_owners,
                     plural(totals->rss_unknown_owners, "s"));
}

void losses_warn_of_damage(const struct engine_stats *stats)
{
    if (stats->malformed_files > 0)
        message_warning(
            "%" PRIu64 " malformed file%s left out; the first is %s: bad %s at byte %zu",
            stats->malformed_files, plural(stats->malformed_files, "s"),
            stats->first_malformed_path,
            stats->first_malformed_error.field ? stats->first_malformed_error.field : "content",
            stats->first_malformed_error.offset);
    warn_unreadable(stats);
    warn_ftrace(&stats->ftrace);
}

void losses_warn(const struct engine_stats *stats)
{
    losses_warn_of_denials(stats);
    losses_warn_of_damage(stats);
}
