# The kernel may not kill the process that leaks, so it takes its neighbour. Both are to be named.
# expect: victims() == ["cache"] and kill("cache")["cause"]["name"] == "agent"
# expect: "cache" not in leakers() and says("cache", "agent", "/node")
programs cache agent
cgroup /node memory.max=96M
inside /node cache hold 56000 &
cache=$!
record
inside /node sh -c 'echo -1000 >/proc/self/oom_score_adj; exec agent leak 512' &
wait $cache
killall agent
sleep 2
