# The machine runs out, and only its own counter tells.
# expect: victims() == ["hog"] and kill("hog")["cgroup"] is None and fate("bystander") == "running"
programs hog bystander
sysctl kernel.dmesg_restrict=1
bystander hold 60000 &
as="workload as 1000" record --interval 1s
hog leak 8192
sleep 3
