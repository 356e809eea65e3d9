added_sources = files(
  'cgroup_files.c', 'cgroup_mount.c', 'cgroup_tree.c', 'file_sizes.c', 'log_follower.c',
  'mount_table.c', 'recorded.c', 'source_frame.c', 'sources.c', 'tmpfs.c',
)
