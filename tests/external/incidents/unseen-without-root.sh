# No sample sees the victim, and no log names it. Its shell ends with it, and must not be named.
# expect: victims() == ["?"] and report["kills"][0]["cgroup"] == "/tasks" and says("/tasks", "16")
# expect: fate("editor") == "exited"
programs convert editor
sysctl kernel.dmesg_restrict=1
cgroup /tasks memory.max=16M
inside /tasks sh -c 'sleep 3; convert spike 64000; true' &
editor hold 50000 4 &
as="workload as 1000" record --interval 8s
sleep 9
