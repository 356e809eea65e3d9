#include "sampler/proc_root.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "base/quantity.h"
#include "parsers/status.h"
#include "sampler/system_calls.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#define USUAL_FILE_BYTES 8192
#define FIRST_PID_NAMESPACE "pid:[4026531836]" // the kernel gives it a fixed number
#define FIRST_PROCESS_POSITION 256 // in /proc, a process is listed at about this plus its pid

static bool parse_number(const char *text, int32_t *number)
{
    uint64_t value;
    if (quantity_parse_count(text, &value) < 0 || value > INT32_MAX || (text[0] == '0' && text[1]))
        return false;
    *number = (int32_t)value;
    return true;
}

static int find_self(struct proc_root *root)
{
    char link[16] = {0};
    if (readlinkat(root->fd, "self", link, sizeof link - 1) < 0 ||
        !parse_number(link, &root->self_pid))
        return 0;
    // An outer namespace's /proc may give us the same number by chance; it then lists two.
    CLEANUP(buffer_done) struct buffer bytes = {0};
    struct proc_status status;
    struct parse_error error;
    int result = file_read_at(root->fd, "self/status", LIMIT_STATUS_BYTES, &bytes);
    root->own_namespace = result == 0 && root->self_pid == getpid() &&
                          status_parse(buffer_slice(&bytes), &status, &error) == 0 &&
                          status.nspid_count <= 1;
    return result == -ENOMEM ? result : 0;
}

// A kernel without PID namespaces has neither link.
static bool is_first_namespace(int root)
{
    char link[32] = {0};
    return (readlinkat(root, "1/ns/pid", link, sizeof link - 1) < 0 &&
            readlinkat(root, "self/ns/pid", link, sizeof link - 1) < 0) ||
           strcmp(link, FIRST_PID_NAMESPACE) == 0;
}

int proc_root_open(const char *path, struct proc_root *root)
{
    *root = (struct proc_root){.fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    struct statfs filesystem;
    if (root->fd < 0 || fstatfs(root->fd, &filesystem) < 0)
        return -errno;
    root->live = filesystem.f_type == PROC_SUPER_MAGIC;
    root->first_namespace = is_first_namespace(root->fd);
    return root->live ? find_self(root) : 0;
}

static int read_one_piece(int fd, size_t max_bytes, struct buffer *bytes)
{
    bytes->size = 0;
    for (size_t room = USUAL_FILE_BYTES;; room = 2 * bytes->capacity) {
        int result = buffer_reserve(bytes, room);
        if (result < 0)
            return result;
        ssize_t count = UNINTERRUPTED(pread(fd, bytes->data, bytes->capacity, 0));
        if (count < 0)
            return -errno;
        if ((size_t)count > max_bytes)
            return -EFBIG;
        if ((size_t)count < bytes->capacity) {
            bytes->size = (size_t)count;
            return 0;
        }
    }
}

static int read_to_end(int fd, size_t max_bytes, struct buffer *bytes)
{
    for (bytes->size = 0; bytes->size <= max_bytes;) {
        int result = buffer_reserve(bytes, USUAL_FILE_BYTES);
        if (result < 0)
            return result;
        ssize_t count = UNINTERRUPTED(pread(fd, bytes->data + bytes->size,
                                            bytes->capacity - bytes->size, (off_t)bytes->size));
        if (count <= 0)
            return count < 0 ? -errno : 0;
        bytes->size += (size_t)count;
    }
    return -EFBIG;
}

int proc_file_read(int fd, enum file_kind kind, struct buffer *bytes)
{
    // The kernel makes a task's small files in one piece, so a short read is the end of the file.
    enum file_scope scope = file_kinds[kind].scope;
    bool is_one_piece = kind != FILE_SMAPS && scope != SCOPE_MACHINE && scope != SCOPE_CPUFREQ;
    return (is_one_piece ? read_one_piece : read_to_end)(fd, (size_t)file_kinds[kind].max_bytes,
                                                         bytes);
}

static int read_link(int folder, const char *path, struct buffer *bytes)
{
    bytes->size = 0;
    int result = buffer_reserve(bytes, 2 * PATH_MAX);
    if (result < 0)
        return result;
    ssize_t count = readlinkat(folder, path, bytes->data, bytes->capacity);
    if (count < 0)
        return -errno;
    bytes->size = (size_t)count;
    return 0;
}

int proc_root_read(struct proc_root *root, int folder, const char *path, enum file_kind kind,
                   int *held, struct buffer *bytes)
{
    if (held && *held != NOT_HELD)
        return proc_file_read(*held, kind, bytes);
    if (file_kinds[kind].traits & TRAIT_LINK) {
        int result = read_link(folder, path, bytes);
        if (result != -EINVAL || root->live) // in an extracted snapshot, a link is a plain file
            return result;
    }
    if (!root->live)
        return file_read_at(folder, path, (size_t)file_kinds[kind].max_bytes, bytes);

    CLEANUP(fd_close) int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    int result = proc_file_read(fd, kind, bytes);
    if (result == 0 && held && held_add(&root->held, fd))
        *held = fd_take(&fd);
    return result;
}

static int compare_numbers(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

void numbers_sort(struct numbers *numbers)
{
    for (size_t i = 1; i < numbers->count; i++) {
        if (numbers->items[i] < numbers->items[i - 1]) { // /proc lists them in order already
            qsort(numbers->items, numbers->count, sizeof numbers->items[0], compare_numbers);
            return;
        }
    }
}

bool numbers_contain(const struct numbers *sorted, int32_t number)
{
    return sorted->count > 0 &&
           bsearch(&number, sorted->items, sorted->count, sizeof number, compare_numbers);
}

// The buffer is small because the kernel fills it, however few entries are wanted.
int proc_root_list_range(const struct proc_root *root, int32_t first, int32_t last,
                         struct numbers *pids)
{
    _Alignas(struct dirent) char entries[512];
    pids->count = 0;
    if (lseek(root->fd, (off_t)FIRST_PROCESS_POSITION + first, SEEK_SET) < 0)
        return -errno;
    for (int32_t pid = 0; pid < last;) {
        ssize_t size = folder_read_entries(root->fd, entries, sizeof entries);
        if (size <= 0)
            return size < 0 ? -errno : 0;
        for (ssize_t at = 0; at < size;) {
            const struct dirent *entry = (const void *)(entries + at);
            at += entry->d_reclen;
            if (parse_number(entry->d_name, &pid) && pid >= first && pid <= last &&
                LIST_PUSH(pids, pid) < 0)
                return -ENOMEM;
        }
    }
    return 0;
}

int folder_list_numbers(int parent, const char *path, struct numbers *numbers)
{
    numbers->count = 0;
    CLEANUP(fd_close) int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return -errno;
    fd_take(&fd); // closedir closes it

    int result = 0;
    while (result == 0) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        int32_t number;
        if (!entry) {
            result = -errno;
            break;
        }
        if (parse_number(entry->d_name, &number))
            result = LIST_PUSH(numbers, number);
    }
    closedir(folder);
    numbers_sort(numbers);
    return result;
}
