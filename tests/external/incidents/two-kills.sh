# Two containers reach their limits within one interval, and a third job ends then.
# expect: victims() == ["left", "right"] and fate("batch") == "exited"
# expect: kill("left")["cgroup"] == "/a" and kill("right")["cgroup"] == "/b"
programs left right batch
cgroup /a memory.max=40M
cgroup /b memory.max=41M
batch hold 100000 &
batch=$!
record --interval 1s
inside /a left leak 1024 &
inside /b right leak 1024
wait $!
kill $batch
sleep 3
