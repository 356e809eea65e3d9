#include "history/group/label.h"

#define CONTAINER_ID_DIGITS 64
#define SHORT_ID_DIGITS 12 // as docker ps shows them
#define POD_UID_SIZE 36
#define STATIC_POD_UID_SIZE 32

// What stands before a container's id: as PREFIX-ID, or as the folder around ID.
static const struct {
    const char *prefix;
    const char *label;
} runtimes[] = {
    {"docker", "docker container"}, {"libpod", "podman container"}, {"cri-containerd", "container"},
    {"crio", "container"},          {"nerdctl", "container"},
};

static const char *const unit_suffixes[] = {".service", ".scope", ".slice", ".socket", ".mount"};

static int hex_value(char c)
{
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static bool is_hex(struct slice text, const char *also)
{
    for (size_t i = 0; i < text.size; i++)
        if (hex_value(text.data[i]) < 0 && !(text.data[i] && strchr(also, text.data[i])))
            return false;
    return true;
}

static struct slice cut_end(struct slice *text, size_t size)
{
    text->size -= size;
    return (struct slice){text->data + text->size, size};
}

static bool cut_suffix(struct slice *text, const char *suffix)
{
    if (!slice_ends_with(*text, slice_of(suffix)))
        return false;
    cut_end(text, strlen(suffix));
    return true;
}

static bool cut_prefix(struct slice *text, const char *prefix)
{
    size_t size = strlen(prefix);
    if (!slice_starts_with(*text, slice_of(prefix)))
        return false;
    *text = (struct slice){text->data + size, text->size - size};
    return true;
}

static struct slice cut_last_folder(struct slice *path)
{
    size_t size = 0;
    while (size < path->size && path->data[path->size - size - 1] != '/')
        size++;
    struct slice folder = cut_end(path, size);
    cut_suffix(path, "/");
    return folder;
}

// systemd writes an odd byte of a name as \xNN.
static int append_unescaped(struct buffer *label, const char *before, struct slice name)
{
    int result = buffer_append(label, slice_of(before));
    for (size_t i = 0; i < name.size && result == 0; i++) {
        char c = name.data[i];
        if (c == '\\' && name.size - i >= 4 && name.data[i + 1] == 'x' &&
            is_hex((struct slice){name.data + i + 2, 2}, "")) {
            c = (char)(16 * hex_value(name.data[i + 2]) + hex_value(name.data[i + 3]));
            i += 3;
        }
        result = buffer_append(label, (struct slice){&c, 1});
    }
    return result;
}

// "podUID", or "kubepods-QOS-podUID.slice". Empty if it is no pod.
static struct slice pod_uid(struct slice folder)
{
    cut_suffix(&folder, ".slice");
    static const size_t sizes[] = {POD_UID_SIZE, STATIC_POD_UID_SIZE};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct slice rest = folder;
        struct slice uid = cut_end(&rest, MIN(sizes[i], rest.size));
        if (is_hex(uid, "-_") && cut_suffix(&rest, "pod"))
            return uid;
    }
    return (struct slice){0};
}

static int append_pod(struct buffer *label, const char *before, struct slice uid)
{
    size_t start = label->size + strlen(before);
    int result = append_unescaped(label, before, uid);
    for (size_t i = start; i < label->size; i++)
        if (label->data[i] == '_')
            label->data[i] = '-';
    return result;
}

// What a runtime's container is called; NULL for another prefix, such as crio-conmon.
static const char *container_kind(struct slice prefix, struct slice outer)
{
    bool is_bare = prefix.size == 0;
    if (!is_bare && !cut_suffix(&prefix, "-") && !cut_suffix(&prefix, ":"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (slice_equals(is_bare ? outer : prefix, slice_of(runtimes[i].prefix)))
            return runtimes[i].label;
    return is_bare ? "container" : NULL;
}

static int append_container(struct buffer *label, struct slice folder, struct slice outer)
{
    cut_suffix(&folder, ".scope");
    if (folder.size < CONTAINER_ID_DIGITS)
        return 0;
    struct slice id = cut_end(&folder, CONTAINER_ID_DIGITS);
    const char *kind = is_hex(id, "") ? container_kind(folder, outer) : NULL;
    if (!kind)
        return 0;
    int result = buffer_printf(label, "%s %.*s", kind, SHORT_ID_DIGITS, id.data);
    struct slice uid = pod_uid(outer);
    return result == 0 && uid.size ? append_pod(label, " of pod ", uid) : result;
}

static int append_other(struct buffer *label, struct slice folder, struct slice outer)
{
    struct slice name = folder;
    if (pod_uid(folder).size)
        return append_pod(label, "pod ", pod_uid(folder));
    if (cut_prefix(&name, "lxc.payload.") || slice_equals(outer, SLICE("lxc")))
        return append_unescaped(label, "LXC container ", name);
    if (cut_prefix(&name, "machine-") && cut_suffix(&name, ".scope"))
        return append_unescaped(label, "machine ", name);
    for (size_t i = 0; i < COUNT_OF(unit_suffixes); i++)
        if (slice_ends_with(folder, slice_of(unit_suffixes[i])))
            return append_unescaped(label, "", folder);
    return 0;
}

int cgroup_label_append(struct buffer *label, struct slice path)
{
    size_t size = label->size;
    struct slice folder = cut_last_folder(&path);
    struct slice outer = cut_last_folder(&path);
    if (slice_equals(folder, SLICE("container"))) { // crun puts the processes one level down
        folder = outer;
        outer = cut_last_folder(&path);
    }
    int result = append_container(label, folder, outer);
    return result == 0 && label->size == size ? append_other(label, folder, outer) : result;
}
