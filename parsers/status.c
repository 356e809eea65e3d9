#include "parsers/status.h"

// gVisor does not escape the name, which can therefore forge lines. It has at most 15 bytes, so the
// real State line starts within this many of it, even after a Umask line and with CRCRLF.
#define MAX_RAW_NAME_BYTES 15
#define FORGERY_REACH 64

enum form {
    FORM_COUNT,
    FORM_UID,
    FORM_KB
};

enum {
    KEY_NSPID = STATUS_FIELD_COUNT,
    KEY_COUNT
};

#define ROW(field, key, name, form) [field] = {key, name, form, BIT(field)}
#define ALL_FIELDS (BIT(STATUS_FIELD_COUNT) - 1)
#define STRICT_FIELDS (BIT(STATUS_FIRST_LENIENT) - 1)

_Static_assert(KEY_COUNT <= 32, "`present` has a bit for each field");

static const struct {
    char key[32];
    char name[32];
    enum form form;
    uint32_t bit;
} rows[KEY_COUNT] = {
    ROW(STATUS_TGID, "Tgid", "tgid", FORM_COUNT),
    ROW(STATUS_PID, "Pid", "pid", FORM_COUNT),
    ROW(STATUS_PPID, "PPid", "ppid", FORM_COUNT),
    ROW(STATUS_UID, "Uid", "uid", FORM_UID),
    ROW(STATUS_THREADS, "Threads", "threads", FORM_COUNT),
    ROW(STATUS_KTHREAD, "Kthread", "kthread", FORM_COUNT),
    ROW(STATUS_VM_SIZE_KB, "VmSize", "vm_size_kb", FORM_KB),
    ROW(STATUS_VM_RSS_KB, "VmRSS", "vm_rss_kb", FORM_KB),
    ROW(STATUS_RSS_ANON_KB, "RssAnon", "rss_anon_kb", FORM_KB),
    ROW(STATUS_RSS_FILE_KB, "RssFile", "rss_file_kb", FORM_KB),
    ROW(STATUS_RSS_SHMEM_KB, "RssShmem", "rss_shmem_kb", FORM_KB),
    ROW(STATUS_VM_SWAP_KB, "VmSwap", "vm_swap_kb", FORM_KB),
    ROW(STATUS_VM_LCK_KB, "VmLck", "vm_locked_kb", FORM_KB),
    ROW(STATUS_VM_HWM_KB, "VmHWM", "vm_hwm_kb", FORM_KB),
    ROW(STATUS_VM_PTE_KB, "VmPTE", "vm_pte_kb", FORM_KB),
    ROW(STATUS_HUGETLB_KB, "HugetlbPages", "hugetlb_kb", FORM_KB),
    ROW(KEY_NSPID, "NSpid", "nspid", FORM_COUNT),
};

const char *status_field_key(unsigned field)
{
    return rows[field].key;
}

const char *status_field_name(unsigned field)
{
    return rows[field].name;
}

/*@ requires field < STATUS_FIELD_COUNT;
    assigns \nothing; */
static bool has(const struct proc_status *status, unsigned field)
{
    return status->present & rows[field].bit;
}

/*@ requires sound(*line);
    assigns line->at, *value; */
static bool read_value(struct cursor *line, enum form form, uint64_t *value)
{
    if (form == FORM_KB)
        return cursor_kb(line, value);
    if (form == FORM_COUNT)
        return cursor_unsigned(line, INT32_MAX, value) && cursor_only_space(line);
    int64_t uid;
    if (!cursor_signed(line, INT32_MIN, UINT32_MAX, &uid))
        return false;
    *value = (uint64_t)(uid < 0 ? uid + UINT32_MAX + 1 : uid);
    return cursor_blanks(line) || cursor_only_space(line);
}

/*@ requires sound(line) && field < STATUS_FIELD_COUNT;
    assigns status->values[field], status->present, *error; */
static int read_field(struct cursor line, unsigned field, struct proc_status *status,
                      struct parse_error *error)
{
    uint64_t value;
    cursor_space(&line);
    if (cursor_at_end(&line))
        return 0;
    if (has(status, field) || !read_value(&line, rows[field].form, &value))
        return cursor_fail(&line, rows[field].key, error);
    status->values[field] = value;
    status->present |= rows[field].bit;
    return 0;
}

/*@ requires sound(line);
    assigns status->nspid[..], status->nspid_count, *error; */
static int read_nspid(struct cursor line, struct proc_status *status, struct parse_error *error)
{
    size_t count = 0;
    cursor_space(&line);
    /*@ loop invariant sound(line) && count <= LIMIT_NAMESPACE_LEVELS;
        loop assigns line.at, count, status->nspid[..];
        loop variant LIMIT_NAMESPACE_LEVELS - count; */
    while (!cursor_at_end(&line)) {
        uint64_t pid;
        if (count == LIMIT_NAMESPACE_LEVELS)
            return cursor_fail(&line, "NSpid (more levels than the kernel has)", error);
        if (!cursor_unsigned(&line, INT32_MAX, &pid))
            return cursor_fail(&line, "NSpid", error);
        status->nspid[count++] = (int32_t)pid;
        cursor_space(&line);
    }
    status->nspid_count = count;
    return 0;
}

// Takes the key off a line that we want. Gives its row, or KEY_COUNT.
/*@ requires sound(*line);
    assigns line->at;
    ensures sound(*line) && \result <= KEY_COUNT; */
static unsigned take_key(struct cursor *line)
{
    unsigned row = 0;
    cursor_blanks(line);
    int initial = cursor_peek(line);
    // Unrolled, this is a few comparisons with constants.
#pragma GCC unroll 32
    /*@ loop invariant sound(*line) && row <= KEY_COUNT;
        loop assigns line->at, row;
        loop variant KEY_COUNT - row; */
    for (; row < KEY_COUNT; row++)
        if (initial == rows[row].key[0] && cursor_key(line, rows[row].key, sizeof rows[row].key))
            break;
    return row;
}

// Kthread, if any, precedes memory.
/*@ assigns \nothing; */
static bool has_all(const struct proc_status *status, uint32_t fields)
{
    return ((status->present | BIT(STATUS_KTHREAD)) & fields) == fields && status->nspid_count > 0;
}

// The file may have been cut. A unit shows that its number was not, and Threads that no line of
// ours is missing.
/*@ requires sound(line) && row <= KEY_COUNT && \valid(status);
    assigns \nothing; */
static bool may_end_with(struct cursor line, unsigned row, const struct proc_status *status)
{
    if (row >= STATUS_FIRST_LENIENT && row != KEY_NSPID)
        return has(status, STATUS_THREADS);
    return rows[row].form == FORM_KB && !cursor_only_space(&line);
}

// A third of the file comes after the last line that we want.
/*@ requires sound(c);
    assigns *status, *error;
    ensures status->escaped_name == \old(status->escaped_name); */
static int read_body(struct cursor c, struct proc_status *status, struct parse_error *error)
{
    struct parse_error ignored;
    /*@ loop invariant sound(c) && status->escaped_name == \at(status->escaped_name, Pre);
        loop assigns c.at, *status, *error, ignored;
        loop variant c.end - c.at; */
    while (!has_all(status, ALL_FIELDS) && !cursor_only_space(&c)) {
        bool is_strict = !has_all(status, STRICT_FIELDS);
        struct cursor line = c;
        bool is_whole = cursor_until(&c, '\n', &line);
        unsigned row = take_key(&line);
        if (!is_whole) {
            c.at = c.end;
            if (is_strict && !may_end_with(line, row, status))
                return cursor_fail(&c, row == KEY_COUNT ? "line" : rows[row].key, error);
        }
        if (row >= STATUS_FIRST_LENIENT && row < STATUS_FIELD_COUNT) {
            if (is_whole || rows[row].form == FORM_KB)
                read_field(line, row, status, &ignored);
        } else if (is_strict && row != KEY_COUNT) {
            if ((row == KEY_NSPID ? read_nspid(line, status, error)
                                  : read_field(line, row, status, error)) < 0)
                return -EINVAL;
        }
    }
    status->read_bytes = status->state && c.at < c.end && has_all(status, ALL_FIELDS) ? c.at : 0;
    return 0;
}

// Where the name and the State line are.
struct head {
    size_t name_end;      // past the line end of the last line that may belong to the name
    size_t line_end_size; // of the State line: 1 to 3 bytes, or 0 if there is none
    struct cursor state;
    size_t body;
};

/*@ predicate head_of(struct head head, struct cursor c) =
        head.name_end <= c.end && head.body <= c.end &&
        (head.line_end_size > 0 ==> sound(head.state)); */

/*@ requires sound(c);
    assigns \nothing;
    ensures head_of(\result, c); */
static struct head find_head(struct cursor c)
{
    struct head head = {.body = c.at};
    size_t start = c.at;
    size_t name_end = c.at;
    struct cursor line;
    /*@ loop invariant start <= name_end <= c.at <= c.end && head_of(head, c);
        loop assigns c.at, line, head, name_end;
        loop variant c.end - c.at; */
    while ((head.line_end_size == 0 || c.at - start <= FORGERY_REACH) &&
           cursor_whole_line(&c, &line)) {
        if (cursor_literal(&line, SLICE("State:")))
            head = (struct head){name_end, c.at - line.end, line, c.at};
        if (!cursor_literal(&line, SLICE("Umask:")))
            name_end = c.at;
    }
    return head;
}

// `c` is after "Name:".
/*@ requires sound(c) && head.name_end <= c.end;
    assigns \nothing;
    ensures readable(\result); */
static struct slice read_name(struct cursor c, struct head head)
{
    struct cursor name;
    if (!cursor_char(&c, '\t'))
        cursor_blanks(&c);
    if (!cursor_whole_line(&c, &name))
        return cursor_rest(&c);
    // The State line shows how lines end, and so which carriage returns are the name's own.
    if (head.line_end_size > 0 && c.at - name.end > head.line_end_size)
        name.end = c.at - head.line_end_size;
    if (head.name_end > name.end && head.name_end - name.end > head.line_end_size &&
        head.name_end - head.line_end_size - name.at <= MAX_RAW_NAME_BYTES)
        name.end = head.name_end - head.line_end_size;
    return cursor_rest(&name);
}

int status_parse(struct slice input, struct proc_status *out, struct parse_error *error)
{
    struct proc_status status = {0};
    struct cursor c = cursor_text(input, 0);
    cursor_space(&c);
    struct head head = find_head(c);
    if (head.line_end_size > 0) {
        cursor_blanks(&head.state);
        if (!cursor_letter(&head.state, &status.state))
            return cursor_fail(&head.state, "State", error);
    }
    status.has_name = cursor_literal(&c, SLICE("Name:"));
    if (status.has_name)
        status.escaped_name = read_name(c, head);

    c.at = head.body;
    if (read_body(c, &status, error) < 0)
        return -EINVAL;
    if (!status.has_name && !status.state && !(status.present & STRICT_FIELDS)) {
        c.at = 0;
        return cursor_fail(&c, "Name", error);
    }
    *out = status;
    return 0;
}

size_t status_unescape_name(struct slice escaped, char *name, size_t capacity)
{
    struct cursor c = cursor_of(escaped);
    size_t size = 0;
    /*@ loop invariant sound(c) && size <= capacity;
        loop invariant \initialized(name + (0 .. size - 1));
        loop assigns c.at, size, name[0 .. capacity - 1];
        loop variant capacity - size; */
    for (; size < capacity && !cursor_at_end(&c); size++) {
        char byte = c.data[c.at++];
        if (byte == '\\' && !cursor_char(&c, '\\') && cursor_char(&c, 'n'))
            byte = '\n';
        name[size] = byte;
        //@ assert \initialized(name + (size .. size));
    }
    return size;
}
