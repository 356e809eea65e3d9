// Prints, for each sample of a snapshot, its time in seconds, how many processes had memory, and
// the sum of their resident sizes in kB.
//
//     cc total_rss.c $(pkg-config --cflags --libs proctape) -o total_rss
//     ./total_rss run.tar.zst
//     ./total_rss --from 86400 run.*.tar.zst    # from a day after the boot
#include <proctape/proctape.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct total {
    uint64_t processes;
    uint64_t rss_kb;
};

static int add_process(void *context, const char *path, struct proctape_bytes file)
{
    struct total *total = context;
    struct proctape_status status = {.struct_size = sizeof status};
    if (proctape_parse_status(file, &status, NULL) < 0) {
        fprintf(stderr, "total_rss: %s is malformed\n", path);
    } else if (status.vm_rss_kb.present) { // kernel threads and zombies have none
        total->processes++;
        total->rss_kb += status.vm_rss_kb.value;
    }
    return 0;
}

static int print_sample(const struct proctape_frame *frame)
{
    struct proctape_frame_info info = {.struct_size = sizeof info};
    int result = proctape_frame_get_info(frame, &info);
    if (result < 0 || !info.is_sample)
        return result;
    struct total total = {0, 0};
    result = proctape_frame_visit_files(frame, "proc/*/status", add_process, &total);
    printf("%.3f %" PRIu64 " %" PRIu64 "\n", (double)info.start_ns / 1e9, total.processes,
           total.rss_kb);
    return result;
}

static void print_message(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "total_rss: %s\n", message);
}

int main(int argc, char **argv)
{
    int first = argc > 2 && strcmp(argv[1], "--from") == 0 ? 3 : 1;
    if (first >= argc) {
        fprintf(stderr, "usage: total_rss [--from UPTIME_S] SNAPSHOT... (libproctape %s)\n",
                proctape_version());
        return 2;
    }
    struct proctape_reader messages = {
        .struct_size = sizeof messages,
        .on_warning = print_message,
        .on_error = print_message,
    };
    struct proctape_snapshot *snapshot = NULL;
    int result = proctape_snapshot_open((const char *const *)argv + first, (size_t)(argc - first),
                                        &messages, &snapshot);
    if (result == 0 && first > 1)
        result = proctape_snapshot_seek(snapshot, strtoull(argv[2], NULL, 10) * 1000000000);

    const struct proctape_frame *frame;
    while (result == 0 && (result = proctape_snapshot_next(snapshot, &frame)) > 0)
        result = print_sample(frame);
    proctape_snapshot_close(snapshot);
    return result != 0;
}
