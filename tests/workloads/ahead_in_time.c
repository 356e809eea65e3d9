// ahead_in_time SECONDS COMMAND...: runs it in a time namespace whose boot clock is that far ahead.
#include <linux/sched.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3 || unshare(CLONE_NEWTIME) < 0)
        return 125;
    FILE *offsets = fopen("/proc/self/timens_offsets", "w");
    if (!offsets || fprintf(offsets, "boottime %s 0\n", argv[1]) < 0 || fclose(offsets) != 0)
        return 125;
    if (fork() == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    int status;
    return wait(&status) < 0 || !WIFEXITED(status) ? 125 : WEXITSTATUS(status);
}
