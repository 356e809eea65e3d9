// in-time-namespace SECONDS COMMAND...: runs COMMAND with a boot clock that is so far ahead.
#include <linux/sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    FILE *offsets = argc > 2 && syscall(SYS_unshare, CLONE_NEWTIME) == 0
                        ? fopen("/proc/self/timens_offsets", "w")
                        : NULL;
    if (!offsets || fprintf(offsets, "boottime %s 0\n", argv[1]) < 0 || fclose(offsets) != 0) {
        perror("in-time-namespace");
        return 1;
    }
    if (fork() == 0) { // only children enter it
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    int status;
    return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
