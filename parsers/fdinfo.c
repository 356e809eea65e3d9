#include "parsers/fdinfo.h"

#include "parsers/cursor.h"

enum figure {
    FIGURE_TOTAL,
    FIGURE_RESIDENT,
    FIGURE_MEMORY, // amdgpu's older name for resident
    FIGURE_COUNT
};

static const char figure_prefixes[FIGURE_COUNT][16] = {"drm-total-", "drm-resident-",
                                                       "drm-memory-"};

enum kept {
    KEPT_INODE,
    KEPT_SIZE,
    KEPT_EXPORTER,
    KEPT_DRIVER,
    KEPT_PDEV,
    KEPT_CLIENT_ID,
    KEPT_COUNT
};

static const char kept_keys[KEPT_COUNT][16] = {
    [KEPT_INODE] = "ino",         [KEPT_SIZE] = "size",     [KEPT_EXPORTER] = "exp_name",
    [KEPT_DRIVER] = "drm-driver", [KEPT_PDEV] = "drm-pdev", [KEPT_CLIENT_ID] = "drm-client-id",
};

// What the lines so far have said. A cursor whose `data` is NULL stands for a missing line.
struct lines {
    size_t input_size;
    bool is_fdinfo;
    struct cursor kept[KEPT_COUNT];
    bool has_figure[FIGURE_COUNT];
    uint64_t bytes[FIGURE_COUNT];
};

/*@ predicate all_sound(struct lines lines) =
        \forall integer i; 0 <= i < KEPT_COUNT ==> sound(lines.kept[i]); */

/*@ requires sound(*value);
    assigns value->at, *bytes;
    ensures sound(*value); */
static bool read_bytes(struct cursor *value, size_t input_size, uint64_t *bytes)
{
    uint64_t count;
    if (!cursor_unsigned(value, UINT64_MAX, &count))
        return false;
    cursor_blanks(value);
    if (value->at == input_size)
        return false; // more digits, or a unit, may have been cut off
    uint64_t unit = cursor_literal(value, SLICE("KiB"))   ? KIB
                    : cursor_literal(value, SLICE("MiB")) ? MIB
                                                          : 1;
    return cursor_only_space(value) && !__builtin_mul_overflow(count, unit, bytes);
}

/*@ requires readable(key) && sound(value);
    assigns lines->has_figure[0 .. FIGURE_COUNT - 1], lines->bytes[0 .. FIGURE_COUNT - 1],
        *error; */
static int add_figure(struct lines *lines, struct slice key, struct cursor value,
                      struct parse_error *error)
{
    if (slice_starts_with(key, SLICE("drm-total-cycles-")))
        return 0; // an engine's clock, not a region
    /*@ loop invariant 0 <= i <= FIGURE_COUNT;
        loop invariant sound(value);
        loop assigns i, value.at, lines->has_figure[0 .. FIGURE_COUNT - 1],
            lines->bytes[0 .. FIGURE_COUNT - 1];
        loop variant FIGURE_COUNT - i; */
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        uint64_t bytes;
        if (!slice_starts_with(key, SLICE_IN(figure_prefixes[i])))
            continue;
        if (!read_bytes(&value, lines->input_size, &bytes) ||
            __builtin_add_overflow(lines->bytes[i], bytes, &lines->bytes[i]))
            return cursor_fail(&value, "size of a DRM region", error);
        lines->has_figure[i] = true;
    }
    return 0;
}

/*@ requires all_sound(*lines) && sound(line);
    assigns *lines, *error;
    ensures all_sound(*lines); */
static int add_line(struct lines *lines, struct cursor line, struct parse_error *error)
{
    struct cursor before;
    if (!cursor_until(&line, ':', &before))
        return 0;
    struct slice key = cursor_rest(&before);
    cursor_blanks(&line);
    /*@ loop invariant sound(line);
        loop assigns line.end;
        loop variant line.end; */
    while (cursor_last_char(&line, ' '))
        continue;
    lines->is_fdinfo |= slice_equals(key, SLICE("flags"));
    /*@ loop invariant 0 <= i <= KEPT_COUNT;
        loop invariant all_sound(*lines);
        loop assigns i, *lines;
        loop variant KEPT_COUNT - i; */
    for (size_t i = 0; i < KEPT_COUNT; i++)
        if (slice_equals(key, SLICE_IN(kept_keys[i])))
            lines->kept[i] = line;
    return add_figure(lines, key, line, error);
}

/*@ requires sound(value);
    assigns *present, *out, *error; */
static int read_number(struct cursor value, size_t input_size, const char *field, bool *present,
                       uint64_t *out, struct parse_error *error)
{
    *present = value.data != NULL;
    if (*present && (!cursor_unsigned(&value, UINT64_MAX, out) || !cursor_only_space(&value) ||
                     value.at == input_size))
        return cursor_fail(&value, field, error);
    return 0;
}

/*@ requires all_sound(*lines);
    assigns *info, *error; */
static int describe_dmabuf(const struct lines *lines, struct proc_fdinfo *info,
                           struct parse_error *error)
{
    info->kind = FDINFO_DMABUF;
    struct cursor exporter = lines->kept[KEPT_EXPORTER];
    info->device = cursor_rest(&exporter);
    if (read_number(lines->kept[KEPT_INODE], lines->input_size, "ino", &info->has_id, &info->id,
                    error) < 0)
        return -EINVAL;
    return read_number(lines->kept[KEPT_SIZE], lines->input_size, "size", &info->has_total,
                       &info->total_bytes, error);
}

/*@ requires all_sound(*lines);
    assigns *info, *error; */
static int describe_drm(const struct lines *lines, struct proc_fdinfo *info,
                        struct parse_error *error)
{
    enum figure total = lines->has_figure[FIGURE_TOTAL] ? FIGURE_TOTAL : FIGURE_MEMORY;
    enum figure resident = lines->has_figure[FIGURE_RESIDENT] ? FIGURE_RESIDENT : FIGURE_MEMORY;
    info->kind = FDINFO_DRM;
    struct cursor device = lines->kept[lines->kept[KEPT_PDEV].data ? KEPT_PDEV : KEPT_DRIVER];
    info->device = cursor_rest(&device);
    info->has_total = lines->has_figure[total];
    info->total_bytes = lines->bytes[total];
    info->has_resident = lines->has_figure[resident];
    info->resident_bytes = lines->bytes[resident];
    return read_number(lines->kept[KEPT_CLIENT_ID], lines->input_size, "drm-client-id",
                       &info->has_id, &info->id, error);
}

int fdinfo_parse(struct slice input, struct proc_fdinfo *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    struct lines lines = {.input_size = input.size};
    // A dma-buf's name follows its exporter, and is raw, so it can forge lines.
    /*@ loop invariant sound(c);
        loop invariant all_sound(lines);
        loop assigns c.at, line, lines, *error;
        loop variant c.end - c.at; */
    for (struct cursor line; !lines.kept[KEPT_EXPORTER].data && cursor_filled_line(&c, &line);)
        if (add_line(&lines, line, error) < 0)
            return -EINVAL;

    struct proc_fdinfo info = {0};
    int result = 0;
    if (lines.kept[KEPT_EXPORTER].data) {
        result = describe_dmabuf(&lines, &info, error);
    } else if (lines.kept[KEPT_DRIVER].data) {
        result = describe_drm(&lines, &info, error);
    } else if (!lines.is_fdinfo) {
        c.at = 0;
        result = cursor_fail(&c, "flags", error);
    }
    if (result == 0)
        *out = info;
    return result;
}
