# Small children pile up until the kernel kills the database. Then they are all stopped.
# expect: victims() == ["db"] and kill("db")["cause"]["name"] == "cron"
# expect: findings() == ["kill", "leak"] and says("cron")
programs db cron
db hold 150000 &
db=$!
sleep 1
record --interval 1s
cron spawn 2500 &
wait $db
killall cron
sleep 2
