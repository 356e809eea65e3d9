# As an ordinary user: two are killed at one limit, one after the other, and a third job ends then.
# expect: victims() == ["left", "right"] and fate("batch") == "exited"
# expect: kill("left")["cgroup"] == "/a" and kill("right")["cgroup"] == "/a"
programs left right batch
sysctl kernel.dmesg_restrict=1
cgroup /a memory.max=64M
batch hold 100000 &
batch=$!
as="workload as 1000" record --interval 1s
inside /a left leak 1024 &
inside /a right leak 1024
wait $!
kill $batch
sleep 3
