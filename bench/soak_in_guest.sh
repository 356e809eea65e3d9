#!/bin/sh
# soak_in_guest.sh SECONDS: the guest's side of soak_in_guest.py. It exhausts the machine's memory.
mount -t cgroup2 none /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
echo 1 >/proc/sys/vm/overcommit_memory
cat /dev/kmsg >out/dmesg & # the kernel's buffer holds only the last few reports
modprobe zram
echo 192M >/sys/block/zram0/disksize
mkswap /dev/zram0 && swapon /dev/zram0

./crowd 200 10 2000 &
./crowd churn &
./proctape record -s out/run.tar.zst --keep 1h --max-size 64M 2>out/log &
recorder=$!

# Each round fills memory and swap until the kernel kills, then does so in a short-lived cgroup.
while :; do
    sh -c 'echo 1000 >/proc/self/oom_score_adj; exec ./brief-spike 1024'
    sleep 5
    mkdir /sys/fs/cgroup/job
    echo 32M >/sys/fs/cgroup/job/memory.max
    echo 8M >/sys/fs/cgroup/job/memory.swap.max
    sh -c 'echo $$ >/sys/fs/cgroup/job/cgroup.procs; exec ./brief-spike 64'
    rmdir /sys/fs/cgroup/job
    [ -e stop ] && break
    sleep 5
done &
hog=$!

for _ in $(seq $(($1 / 30))); do
    sleep 30
    awk '/^(RssAnon|VmSwap)/ { printf "%s ", $2 }' /proc/$recorder/status
    awk '{ printf "%s ", $12 }' /proc/$recorder/stat
    find /proc/$recorder/fd -type l | wc -l
done >out/readings
touch stop
wait $hog
sleep 2
kill $recorder
wait $recorder
echo $? >out/status
cp /proc/vmstat out/
