# The log and the counters have a kill from before the recording. Then a job ends in that cgroup.
# expect: victims() == [] and findings() == [] and fate("job") == "exited"
programs old job
cgroup /app memory.max=24M
inside /app old spike 64000
record
inside /app job hold 16000 3
sleep 2
