# The command's child is killed at a limit, after a stranger was. Only the child is in the answer.
# expect: victims() == ["job"] and kill("job")["cgroup"] == "/ci" and not named("stranger")
# expect: "doubt" not in findings()
programs job stranger
cgroup /ci memory.max=40M
cgroup /other memory.max=16M
(sleep 3; inside /other stranger spike 64000) &
inside /ci proctape record -s "$out/run.tar.zst" --interval 200ms -- sh -c 'job leak 512; sleep 1'
