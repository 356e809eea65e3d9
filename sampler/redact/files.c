#include "sampler/redact/files.h"

#include "parsers/smaps.h"

#include <stdio.h>
#include <xxhash.h>

static size_t span_until(struct slice text, char stop)
{
    const char *found = text.size ? memchr(text.data, stop, text.size) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

static struct slice head(struct slice text, size_t size)
{
    return (struct slice){text.data, size};
}

static struct slice after(struct slice text, size_t size)
{
    return (struct slice){text.data + size, text.size - size};
}

static bool starts_with_any(struct slice text, const char *const *prefixes)
{
    while (*prefixes && !slice_starts_with(text, slice_of(*prefixes)))
        prefixes++;
    return *prefixes != NULL;
}

// A program chooses the labels of the [anon:...] form.
bool redact_is_kernel_label(struct slice path)
{
    static const char *const labels[] = {"[heap]", "[stack]",    "[vdso]",
                                         "[vvar]", "[vsyscall]", "[rollup]"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (slice_equals(path, slice_of(labels[i])))
            return true;
    return false;
}

// The parser says where a header's path is, so the two cannot disagree.
static struct slice redact_smaps_line(struct slice line)
{
    size_t offset = 0;
    struct smaps_mapping header;
    struct parse_error error;
    if (smaps_next(line, &offset, &header, &error) > 0) {
        bool keep = header.path.size == 0 || redact_is_kernel_label(header.path);
        return keep ? line : head(line, (size_t)(header.path.data - line.data));
    }
    bool is_figure = span_until(line, ':') < span_until(line, ' ') &&
                     span_until(line, '/') == line.size && span_until(line, '-') == line.size &&
                     !slice_starts_with(line, SLICE("Name:"));
    return is_figure ? line : head(line, 0);
}

static struct slice redact_fdinfo_line(struct slice line)
{
    static const char *const keys[] = {
        "drm-", "pos:", "flags:", "ino:", "size:", "count:", "exp_name:", NULL};
    bool keep = starts_with_any(line, keys) && !slice_starts_with(line, SLICE("drm-client-name"));
    return keep ? line : head(line, 0);
}

static int redact_lines(struct slice (*redact_line)(struct slice), struct slice *bytes,
                        struct buffer *storage)
{
    storage->size = 0;
    for (struct slice rest = *bytes; rest.size > 0;) {
        struct slice line = head(rest, MIN(span_until(rest, '\n') + 1, rest.size));
        struct slice kept = redact_line(line);
        bool lost_its_end = kept.size > 0 && kept.size < line.size;
        if (buffer_append(storage, kept) < 0 ||
            (lost_its_end && buffer_append(storage, SLICE("\n")) < 0))
            return -ENOMEM;
        rest = after(rest, line.size);
    }
    *bytes = buffer_slice(storage);
    return 1;
}

// Cut at a blank too: a program that rewrites its title joins all its arguments into the first.
static int redact_cmdline(struct slice *bytes, struct buffer *storage)
{
    if (bytes->size == 0)
        return 1;
    struct slice first = head(*bytes, span_until(*bytes, '\0'));
    if (buffer_assign(storage, head(first, span_until(first, ' '))) < 0 ||
        buffer_append(storage, SLICE("\0")) < 0)
        return -ENOMEM;
    *bytes = buffer_slice(storage);
    return 1;
}

int redact_file(enum file_kind kind, struct slice *bytes, struct buffer *storage)
{
    switch (file_kinds[kind].redact) {
    case REDACT_KEEP:
        return 1;
    case REDACT_ARGUMENTS:
        return redact_cmdline(bytes, storage);
    case REDACT_SMAPS:
        return redact_lines(redact_smaps_line, bytes, storage);
    case REDACT_FDINFO:
        return redact_lines(redact_fdinfo_line, bytes, storage);
    default:
        return 0;
    }
}

void redact_manifest(struct manifest *manifest)
{
    manifest->host[0] = '\0';
    manifest->kernel_version[0] = '\0';
    if (manifest->selection[0])
        snprintf(manifest->selection, sizeof manifest->selection, "some processes");
    // Segments of different boots must still be told apart.
    unsigned long long boot = XXH3_64bits(manifest->boot_id, strlen(manifest->boot_id));
    snprintf(manifest->boot_id, sizeof manifest->boot_id, "redacted-%08llx", boot >> 32);
}
