// Who is in which group, and what the group then holds.
#include "history/group/label.h"
#include "tests/unit/history/scene.h"

#include <stdio.h>

#define ID "3f2a9c1b77de0123456789abcdef0123456789abcdef0123456789abcdef0123"
#define POD "8d1c2f3e-0000-4000-8000-123456789abc"

static int64_t peak_of(const struct history *history, enum subject_kind kind, const char *name)
{
    return subject_peak(scene_subject(history, kind, name), METRIC_MEMORY);
}

static struct process *fork_of(struct stage *stage, int32_t pid, const char *name,
                               struct memory memory, uint64_t faults)
{
    struct process *child = scene_start(stage, pid, 10, name, memory);
    child->is_unexeced_fork = true;
    stage_set(child, METRIC_MINOR_FAULTS, faults);
    return child;
}

SCENE(forks_count_what_they_inherited_once_and_what_they_copied_each)
{
    struct memory memory = {.anon = MIB_OF(100), .file = MIB_OF(7), .shmem = MIB_OF(50)};
    scene_start(stage, 10, 1, "web", memory);
    for (int32_t pid = 11; pid <= 14; pid++)
        fork_of(stage, pid, "web", memory, 2 * MIB / 4096);
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(peak_of(history, SUBJECT_NAME, "web"), MIB_OF(157 + 4 * 2));
    assert_int_equal(peak_of(history, SUBJECT_TREE, "web"), MIB_OF(157 + 4 * 2));
    assert_ptr_equal(scene_group(history, SUBJECT_TREE, "web")->repeats,
                     scene_group(history, SUBJECT_NAME, "web"));
}

SCENE(programs_started_apart_share_only_their_files)
{
    for (int32_t pid = 10; pid < 13; pid++)
        scene_start(stage, pid, 1, "job", (struct memory){.anon = MIB_OF(20), .file = MIB_OF(5)});
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(peak_of(history, SUBJECT_NAME, "job"), MIB_OF(65));
}

SCENE(pss_stands_in_place_of_the_estimate)
{
    for (int32_t pid = 10; pid < 13; pid++)
        stage_set(scene_start(stage, pid, 1, "job", (struct memory){.anon = MIB_OF(20)}),
                  METRIC_PSS, 9 * MIB);
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(peak_of(history, SUBJECT_NAME, "job"), MIB_OF(27));
}

SCENE(what_was_taken_since_pss_was_read_is_added)
{
    for (int32_t pid = 10; pid < 12; pid++) {
        struct process *job =
            scene_start(stage, pid, 1, "job", (struct memory){.anon = MIB_OF(50)});
        stage_set(job, METRIC_SMAPS_RSS, 20 * MIB);
        stage_set(job, METRIC_PSS, 10 * MIB);
        stage_set(job, METRIC_PSS_ANON, 10 * MIB);
    }
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(peak_of(history, SUBJECT_NAME, "job"), MIB_OF(2 * (10 + 30)));
}

SCENE(a_total_passes_neither_its_parts_nor_the_machine)
{
    for (int32_t pid = 10; pid < 13; pid++) {
        stage_set(stage_add(stage, pid, "unsplit"), METRIC_RSS, 900 * MIB);
        stage_set(scene_start(stage, 10 + pid, 1, "torn", (struct memory){.anon = MIB_OF(9)}),
                  METRIC_RSS, 2 * MIB);
    }
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(peak_of(history, SUBJECT_NAME, "unsplit"), GIB);
    assert_int_equal(peak_of(history, SUBJECT_NAME, "torn"), MIB_OF(6));
}

SCENE(a_peak_is_of_one_moment)
{
    for (int32_t pid = 10; pid < 20; pid++) {
        struct process *job =
            scene_start(stage, pid, 1, "cc", (struct memory){.anon = MIB_OF(pid)});
        stage_sample(stage);
        stage_remove(stage, job);
    }
    stage_sample(stage);
    stage_finish(stage);
    const struct group *group = scene_group(history, SUBJECT_NAME, "cc");
    assert_int_equal(subject_peak(&group->subject, METRIC_MEMORY), MIB_OF(19));
    assert_int_equal(subject_last(&group->subject, METRIC_MEMORY), 0);
    assert_int_equal(group->process_count, 10);
}

SCENE(a_members_peak_between_samples_is_the_least_that_its_groups_held)
{
    scene_start(stage, 5, 1, "shell", (struct memory){.anon = MIB_OF(1)});
    stage_sample(stage);
    struct process *job = scene_start(stage, 10, 5, "job", (struct memory){.anon = MIB_OF(2)});
    stage_set(job, METRIC_RSS_WATERMARK, 40 * MIB);
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(peak_of(history, SUBJECT_TREE, "shell"), MIB_OF(40));
    assert_int_equal(peak_of(history, SUBJECT_NAME, "job"), MIB_OF(40));
}

SCENE(a_move_between_cgroups_leaves_their_parent_as_it_was)
{
    struct process *process = scene_start(stage, 10, 1, "api", (struct memory){.anon = MIB_OF(8)});
    stage_move(process, "/pod/a");
    stage_sample(stage);
    stage_move(process, "/pod/b");
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(subject_last(scene_subject(history, SUBJECT_CGROUP, "/pod/a"), METRIC_MEMORY),
                     0);
    assert_int_equal(peak_of(history, SUBJECT_CGROUP, "/pod/b"), MIB_OF(8));
    assert_int_equal(peak_of(history, SUBJECT_CGROUP, "/pod"), MIB_OF(8));
    assert_int_equal(scene_group(history, SUBJECT_CGROUP, "/pod")->process_count, 1);
}

SCENE(a_cgroups_own_files_give_its_total_its_limit_and_its_stalls)
{
    stage_move(scene_start(stage, 10, 1, "api", (struct memory){.anon = MIB_OF(8)}), "/pod/api");
    stage_set_cgroup(stage, "/pod", METRIC_CGROUP_USAGE, MIB_OF(90));
    stage_set_cgroup(stage, "/pod", METRIC_CGROUP_MAX, MIB_OF(96));
    stage_set_cgroup(stage, "/pod/api", METRIC_CGROUP_USAGE, MIB_OF(80));
    stage_set_cgroup(stage, "/pod/api", METRIC_CGROUP_INACTIVE_FILE, MIB_OF(50));
    stage_set_cgroup(stage, "/pod/api", METRIC_CGROUP_MAX, MIB_OF(200));
    for (int64_t stalled_ns = 7000; stalled_ns <= 9000; stalled_ns += 1000) {
        stage_set_cgroup(stage, "/pod/api", METRIC_CGROUP_PRESSURE_SOME, stalled_ns);
        stage_sample(stage);
    }
    stage_finish(stage);
    const struct group *api = scene_group(history, SUBJECT_CGROUP, "/pod/api");
    assert_int_equal(subject_peak(&api->subject, METRIC_MEMORY), MIB_OF(30));
    assert_int_equal(group_limit(api), MIB_OF(96));
    assert_int_equal(group_stalled_ns(api), 2000);
}

SCENE(a_service_that_is_started_again_has_restarts_but_a_pools_worker_has_none)
{
    struct memory memory = {.anon = MIB_OF(1)};
    scene_start(stage, 2, 1, "supervisor", memory);
    stage_move(scene_start(stage, 10, 2, "web", memory), "/web");
    for (int32_t life = 0; life < 4; life++) {
        struct process *service = scene_start(stage, 100 + life, 2, "queue", memory);
        struct process *worker = fork_of(stage, 200 + life, "web", memory, 0);
        stage_move(service, "/queue");
        stage_move(worker, "/web");
        stage_sample(stage);
        stage_sample(stage);
        stage_remove(stage, service);
        stage_remove(stage, worker);
    }
    stage_finish(stage);
    assert_int_equal(scene_group(history, SUBJECT_CGROUP, "/queue")->restarts, 3);
    assert_int_equal(scene_group(history, SUBJECT_NAME, "queue")->restarts, 3);
    assert_int_equal(scene_group(history, SUBJECT_CGROUP, "/web")->restarts, 0);
    assert_int_equal(scene_group(history, SUBJECT_NAME, "web")->restarts, 0);
}

SCENE(cgroups_that_come_and_go_cost_bounded_memory)
{
    for (int32_t pid = 10; pid < 12000; pid++) {
        char path[32];
        snprintf(path, sizeof path, "/jobs/%d", pid);
        struct memory memory = {.anon = MIB_OF(pid == 500 ? 900 : 1)};
        struct process *job = scene_start(stage, pid, 1, "job", memory);
        stage_move(job, path);
        stage_sample(stage);
        stage_remove(stage, job);
    }
    stage_finish(stage);
    assert_in_range(history->groups.list.count, 1, 6000);
    assert_int_equal(peak_of(history, SUBJECT_CGROUP, "/jobs/500"), MIB_OF(900));
    assert_int_equal(scene_group(history, SUBJECT_CGROUP, "/jobs")->process_count, 11990);
}

TEST(a_path_gives_the_name_that_people_know)
{
    static const char *const rows[][2] = {
        {"/system.slice/docker-" ID ".scope", "docker container 3f2a9c1b77de"},
        {"/docker/" ID, "docker container 3f2a9c1b77de"},
        {"/machine.slice/libpod-" ID ".scope/container", "podman container 3f2a9c1b77de"},
        {"/kubepods/burstable/pod" POD "/" ID, "container 3f2a9c1b77de of pod " POD},
        {"/kubepods.slice/kubepods-pod8d1c2f3e_0000_4000_8000_123456789abc.slice", "pod " POD},
        {"/lxc.payload.mail", "LXC container mail"},
        {"/machine.slice/machine-build\\x2dbox.scope", "machine build-box"},
        {"/system.slice/nginx.service", "nginx.service"},
        {"/app", ""},
        {"/", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        CLEANUP(buffer_done) struct buffer label = {0};
        assert_ok(cgroup_label_append(&label, slice_of(rows[i][0])));
        assert_slice_equal(buffer_slice(&label), slice_of(rows[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forks_count_what_they_inherited_once_and_what_they_copied_each),
        cmocka_unit_test(programs_started_apart_share_only_their_files),
        cmocka_unit_test(pss_stands_in_place_of_the_estimate),
        cmocka_unit_test(what_was_taken_since_pss_was_read_is_added),
        cmocka_unit_test(a_total_passes_neither_its_parts_nor_the_machine),
        cmocka_unit_test(a_peak_is_of_one_moment),
        cmocka_unit_test(a_members_peak_between_samples_is_the_least_that_its_groups_held),
        cmocka_unit_test(a_move_between_cgroups_leaves_their_parent_as_it_was),
        cmocka_unit_test(a_cgroups_own_files_give_its_total_its_limit_and_its_stalls),
        cmocka_unit_test(a_service_that_is_started_again_has_restarts_but_a_pools_worker_has_none),
        cmocka_unit_test(cgroups_that_come_and_go_cost_bounded_memory),
        cmocka_unit_test(a_path_gives_the_name_that_people_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
