# Version 1, without the kernel's log. The limit is the parent's, and a larger job ends just then.
# kernel: 6.1
# expect: victims() == ["api"] and fate("batch") == "exited"
# expect: kill("api")["cgroup"] == "/pod" and kill("api")["limit_kb"] == 49152
umount /sys/fs/cgroup
mount -t cgroup -o memory none /sys/fs/cgroup
programs api batch
mkdir -p /sys/fs/cgroup/pod/app
echo 48M >/sys/fs/cgroup/pod/memory.limit_in_bytes
batch hold 120000 &
batch=$!
record --no-kernel-log
inside /pod/app api leak 1024
kill $batch
sleep 3
