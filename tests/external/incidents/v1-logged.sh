# Version 1, whose report in the log has a shape of its own.
# kernel: 6.1
# expect: victims() == ["api"] and fate("api") == "killed" and says("api", "/app", "32")
# expect: kill("api")["cgroup"] == "/app" and kill("api")["limit_kb"] == 32768
umount /sys/fs/cgroup
mount -t cgroup -o memory none /sys/fs/cgroup
programs api
mkdir /sys/fs/cgroup/app
echo 32M >/sys/fs/cgroup/app/memory.limit_in_bytes
record
inside /app api leak 1024
sleep 2
