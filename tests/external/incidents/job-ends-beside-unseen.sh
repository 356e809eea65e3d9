# No sample sees the victim, and no log names it. A large job in its cgroup is stopped just then.
# expect: victims() == ["?"] and fate("batch") == "exited" and says("/ci", "128")
programs batch convert
cgroup /ci memory.max=128M
inside /ci batch hold 40000 &
sleep 1
as="workload as 1000" record --interval 4s
inside /ci convert spike 200000
killall batch
sleep 7
