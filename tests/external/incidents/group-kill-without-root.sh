# The counter has a group kill's first victim twice.
# expect: kill("worker")["cgroup"] == "/job"
# expect: victims() == ["proxy", "shipper", "worker"] and fate("database") == "exited"
programs worker proxy shipper database
sysctl kernel.dmesg_restrict=1
cgroup /job memory.max=32M memory.oom.group=1
database hold 80000 &
database=$!
inside /job proxy hold 4000 &
inside /job shipper hold 2000 &
as="workload as 1000" record
inside /job worker leak 1024
kill $database
sleep 3
