// The files of /proc and /sys.
//
// Eva: unroll statm_parse

#include "parsers/cgroup.h"
#include "parsers/cgroup_memory.h"
#include "parsers/cmdline.h"
#include "parsers/error_text.h"
#include "parsers/fdinfo.h"
#include "parsers/io.h"
#include "parsers/machine.h"
#include "parsers/measured.h"
#include "parsers/mountinfo.h"
#include "parsers/program_mark.h"
#include "parsers/scalar.h"
#include "parsers/smaps.h"
#include "parsers/sockstat.h"
#include "parsers/stat.h"
#include "parsers/statm.h"
#include "parsers/status.h"
#include "parsers/time_in_state.h"
#include "scripts/proof/eva/driver.h"

static void drive_process(void)
{
    PARSES(struct slice, comm_parse);
    PARSES(int64_t, oom_score_parse);
    PARSES(int64_t, oom_score_adj_parse);
    PARSES(struct proc_statm, statm_parse);
    PARSES(struct proc_stat, stat_parse);
    PARSES(struct proc_status, status_parse);
    PARSES(struct proc_fdinfo, fdinfo_parse);
    PARSES(struct number_fields, io_parse);
    PARSES(struct smaps_usage, smaps_total);
    ITERATES(struct smaps_mapping, smaps_next);
    RETURNS(bool, is_error_text(any_text()));
    RETURNS(size_t, status_unescape_name(any_text(), room, any));
    RETURNS(const char *, status_field_key((unsigned)any));
    RETURNS(const char *, status_field_name((unsigned)any));

    ANY(struct proc_stat, stat);
    stat.name = any_text();
    RETURNS(uint64_t, stat_program_mark(&stat));

    struct slice arguments = any_text();
    PARSES(struct slice, cmdline_parse);
    SETS_IF_TRUE(struct slice, cmdline_next(&arguments, &out));
    SET(arguments);
}

static void drive_machine(void)
{
    PARSES(uint64_t, uptime_parse);
    PARSES(uint64_t, fork_count_parse);
    PARSES(uint64_t, sockstat_parse);
    PARSES(struct proc_loadavg, loadavg_parse);
    PARSES(struct proc_pressure, pressure_parse);
    ITERATES(struct keyed_value, keyed_value_next);
    ITERATES(struct cpu_times, cpu_times_next);
    ITERATES(uint32_t, frequency_list_next);

    ANY(struct time_in_state_position, position);
    SETS_FROM(1, struct time_in_state_entry,
              time_in_state_next(any_text(), &position, &out, &error));
    SET(position);
}

static void drive_cgroups(void)
{
    PARSES(struct slice, cgroup_parse);
    PARSES(struct slice, cgroup_path_parse);
    PARSES(uint64_t, cgroup_amount_parse);
    RETURNS(bool, cgroup_is_under(any_text(), any_text()));
    RETURNS(struct slice, cgroup_path_parent(any_text()));
    SETS_IF_TRUE(struct slice, cgroup_path_is_within(any_text(), any_text(), &out));
}

static void drive_mounts(void)
{
    struct mount_line mount = {.options = any_text()};
    ITERATES(struct mount_line, mountinfo_next);
    RETURNS(bool, mount_has_option(&mount, any_text()));
    RETURNS(size_t, mount_path_unescape(any_text(), room));
}

static void drive_measured(void)
{
    PARSES(struct open_file, open_file_parse);
    PARSES(struct wait_outcome, wait_outcome_parse);
    ITERATES(struct tmpfs_use, tmpfs_use_next);
}

int main(void)
{
    drive_process();
    drive_machine();
    drive_cgroups();
    drive_mounts();
    drive_measured();
}
