# Events mention a process before its exec brings it into the selection. A stranger is killed too.
# expect: victims() == ["billing"] and [x["name"] for x in report["processes"]] == ["billing"]
# expect: group("/a")["limit_kb"] == 40960
programs billing hog
cgroup /a memory.max=40M
cgroup /b memory.max=20M
record --ftrace memory --name billing
inside /b hog leak 2048 &
inside /a sh -c 'sleep 1; exec billing leak 1500'
sleep 2
