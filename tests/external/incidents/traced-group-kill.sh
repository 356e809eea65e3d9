# ftrace, the log and the counters all tell of the same three kills.
# expect: victims() == ["proxy", "shipper", "worker"] and report["recording"]["kill_count"] == 3
# expect: kill("worker")["traced"] and kill("proxy")["cgroup"] == "/job"
programs worker proxy shipper
mount -t tracefs none /sys/kernel/tracing
cgroup /job memory.max=32M memory.oom.group=1
inside /job proxy hold 4000 &
inside /job shipper hold 2000 &
record --ftrace memory
inside /job worker leak 1024
sleep 3
