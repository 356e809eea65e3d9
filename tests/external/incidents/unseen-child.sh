# The command's child is born and killed between two samples, and only the log names it.
# expect: victims() == ["convert"] and kill("convert")["cgroup"] == "/ci" and fate("sh") == "exited"
programs convert
cgroup /ci memory.max=40M
proctape record -s "$out/run.tar.zst" --interval 20s -- \
	sh -c 'sleep 1; echo $$ >/sys/fs/cgroup/ci/cgroup.procs; convert spike 80000; sleep 1; true'
