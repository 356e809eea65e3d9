#include "proto/encoder.h"

#include "parsers/cmdline.h"

static void set_cmdline(Pb__ProcessTree__Process *entry, struct arena *arena,
                        const struct process *process)
{
    struct slice argument;
    size_t count = 0;
    for (struct slice rest = buffer_slice(&process->arguments); cmdline_next(&rest, &argument);)
        count++;
    entry->cmdline = arena_take(arena, MAX(count, 1), sizeof *entry->cmdline);
    if (!entry->cmdline)
        return;
    for (struct slice rest = buffer_slice(&process->arguments); cmdline_next(&rest, &argument);)
        entry->cmdline[entry->n_cmdline++] = arena_text(arena, argument);
    // Perfetto skips a process that has no cmdline.
    if (count == 0) {
        entry->cmdline[entry->n_cmdline++] = arena_text(arena, buffer_slice(&process->name));
        SET_FIELD(entry, cmdline_is_comm, true);
    }
}

static void add_process(Pb__ProcessTree *tree, struct arena *arena, const struct process *process)
{
    Pb__ProcessTree__Process *entry = arena_message(arena, &pb__process_tree__process__descriptor);
    if (arena->failed)
        return;
    SET_FIELD(entry, pid, process->key.pid);
    if (process->has_ppid)
        SET_FIELD(entry, ppid, process->ppid);
    if (process->has_uid)
        SET_FIELD(entry, uid, (int32_t)process->uid); // Perfetto reads it back as unsigned
    if (process->has_start)
        SET_FIELD(entry, process_start_from_boot, process->key.start_ns);
    if (process->is_kthread)
        SET_FIELD(entry, is_kthread, true);
    entry->nspid = process->nspid.ids;
    entry->n_nspid = process->nspid.count;
    set_cmdline(entry, arena, process);
    tree->processes[tree->n_processes++] = entry;
}

static void add_thread(Pb__ProcessTree *tree, struct arena *arena, const struct process *process,
                       const struct thread *thread)
{
    Pb__ProcessTree__Thread *entry = arena_message(arena, &pb__process_tree__thread__descriptor);
    if (arena->failed)
        return;
    SET_FIELD(entry, tid, thread->tid);
    SET_FIELD(entry, tgid, process->key.pid);
    if (thread->has_name)
        SET_FIELD(entry, name, arena_text(arena, buffer_slice(&thread->name)));
    // A thread's namespace ids without its process's are an error to Perfetto.
    if (process->nspid.count > 0) {
        entry->nstid = thread->nstid.ids;
        entry->n_nstid = thread->nstid.count;
    }
    tree->threads[tree->n_threads++] = entry;
}

int process_tree_write(struct encoder *encoder, struct process_list processes)
{
    const struct frame_changes *sample = encoder->sample;
    struct arena *arena = &encoder->arena;
    size_t thread_count = 0;
    for (size_t i = 0; i < processes.count; i++)
        thread_count += processes.items[i]->threads.count;

    Pb__ProcessTree tree = PB__PROCESS_TREE__INIT;
    tree.processes = ARENA_POINTERS(arena, processes.count);
    tree.threads = ARENA_POINTERS(arena, thread_count);
    for (size_t i = 0; i < processes.count; i++) {
        const struct process *process = processes.items[i];
        if (process->announce && process->has_name)
            add_process(&tree, arena, process);
        IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
            if (thread->announce)
                add_thread(&tree, arena, process, thread);
    }
    if (tree.n_processes + tree.n_threads == 0)
        return encoder_discard(encoder);

    SET_FIELD(&tree, collection_end_timestamp, sample->frame->end_ns);
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.process_tree = &tree;
    return encoder_write(encoder, &packet);
}
