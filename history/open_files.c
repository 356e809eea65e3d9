#include "history/open_files.h"

#define SAMPLED_DESCRIPTORS 48
#define LEAST_ADDED 4

// Ever looser ways for two paths to be alike.
enum likeness {
    LIKE_SAME,
    LIKE_BUT_FOR_NUMBERS,
    LIKE_SAME_FOLDER,
    LIKENESS_COUNT
};

struct pattern {
    char text[OPEN_FILE_PATH_BYTES];
    size_t size;
};

void open_files_done(struct open_files *files)
{
    buffer_done(&files->repeated);
    buffer_done(&files->largest_memfd.path);
    buffer_done(&files->largest_file.path);
}

static struct slice kept_path(const struct descriptor *descriptor)
{
    return (struct slice){descriptor->path.data, MIN(descriptor->path.size, OPEN_FILE_PATH_BYTES)};
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void make_pattern(struct slice path, enum likeness likeness, struct pattern *pattern)
{
    // The number in "socket:[4711]" is an inode, which tells nobody anything.
    const char *bracket = path.data[0] == '/' ? NULL : memmem(path.data, path.size, ":[", 2);
    if (bracket && bracket + 2 < path.data + path.size && is_digit(bracket[2]))
        path.size = (size_t)(bracket - path.data);
    const char *slash = likeness == LIKE_SAME_FOLDER ? memrchr(path.data, '/', path.size) : NULL;
    size_t name_at = slash ? (size_t)(slash - path.data) + 1 : path.size;

    pattern->size = 0;
    bool in_wildcard = false;
    for (size_t i = 0; i < path.size; i++) {
        bool varies = i >= name_at || (likeness != LIKE_SAME && is_digit(path.data[i]));
        if (!varies || !in_wildcard)
            pattern->text[pattern->size++] = (char)(varies ? '*' : path.data[i]);
        in_wildcard = varies;
    }
}

static struct slice text_of(const struct pattern *pattern)
{
    return (struct slice){pattern->text, pattern->size};
}

// The kernel gives out the lowest free number, so the added descriptors are about the highest.
static size_t sample_added(const struct open_files *files, const struct idmap *descriptors,
                           struct slice paths[SAMPLED_DESCRIPTORS])
{
    size_t step = (descriptors->count - files->fewest) / SAMPLED_DESCRIPTORS + 1;
    step |= 1; // what is opened in pairs is then seen from both sides
    size_t rank = 0;
    size_t count = 0;
    IDMAP_FOR_EACH (const struct descriptor, descriptor, descriptors) {
        if (rank >= files->fewest && rank % step == 0 && descriptor->has_path &&
            descriptor->path.size > 0 && count < SAMPLED_DESCRIPTORS)
            paths[count++] = kept_path(descriptor);
        rank++;
    }
    return count;
}

static int find_repeated(struct open_files *files, const struct idmap *descriptors)
{
    struct slice paths[SAMPLED_DESCRIPTORS];
    struct pattern patterns[SAMPLED_DESCRIPTORS];
    size_t count = sample_added(files, descriptors, paths);
    size_t most = 0;
    files->repeated.size = 0;
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        size_t to_beat = MAX(most + most / 2, MAX(count / 3, 1));
        for (size_t i = 0; i < count; i++) {
            make_pattern(paths[i], likeness, &patterns[i]);
            size_t alike = 0;
            for (size_t j = 0; j <= i; j++)
                alike += slice_equals(text_of(&patterns[i]), text_of(&patterns[j]));
            if (alike <= to_beat)
                continue;
            most = to_beat = alike;
            int result = buffer_assign(&files->repeated, text_of(&patterns[i]));
            if (result < 0)
                return result;
        }
    }
    return 0;
}

static int find_largest(struct open_files *files, const struct idmap *descriptors)
{
    IDMAP_FOR_EACH (const struct descriptor, descriptor, descriptors) {
        if (!descriptor->has_size || !descriptor->has_path)
            continue;
        struct slice path = kept_path(descriptor);
        struct held_file *largest = slice_starts_with(path, SLICE("/memfd:"))
                                        ? &files->largest_memfd
                                        : &files->largest_file;
        if (descriptor->size_bytes <= largest->bytes)
            continue;
        if (largest == &files->largest_memfd && slice_ends_with(path, SLICE(" (deleted)")))
            path.size -= strlen(" (deleted)"); // as every memfd is
        largest->bytes = descriptor->size_bytes;
        int result = buffer_assign(&largest->path, path);
        if (result < 0)
            return result;
    }
    return 0;
}

int open_files_update(struct open_files *files, const struct process *process)
{
    const struct idmap *descriptors = &process->descriptors;
    if (descriptors->count == 0)
        return 0;
    if (files->fewest == 0 || descriptors->count < files->fewest)
        files->fewest = descriptors->count;
    files->counted = MAX(files->counted, files->fewest);

    int result = 0;
    if (descriptors->count >=
        files->counted + MAX(LEAST_ADDED, (files->counted - files->fewest) / 8)) {
        files->counted = descriptors->count;
        result = find_repeated(files, descriptors);
    }
    uint64_t sizes = BIT(METRIC_MEMFD) | BIT(METRIC_OPEN_TMPFS) | BIT(METRIC_OPEN_DELETED);
    return result == 0 && (process->counters.changed & sizes) ? find_largest(files, descriptors)
                                                              : result;
}
