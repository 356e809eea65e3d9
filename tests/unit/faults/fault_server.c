// For each line "KIND N" on standard input, runs proctape with our arguments in a child in which
// that call fails, with the files stdin, stdout and stderr as those. Answers "STATUS STRUCK".
// Forking costs a fraction of starting a sanitized program.
#include "tests/unit/faults/failing_calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXIT_BROKEN 99
#define WATCHED_DESCRIPTORS 256
#define HANG_S 60

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
__attribute__((weak, visibility("default"))) size_t __sanitizer_get_current_allocated_bytes(void);

static size_t allocated_bytes(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < WATCHED_DESCRIPTORS; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static void redirect(int fd, const char *path, int flags)
{
    int opened = open(path, flags, 0600);
    if (opened < 0 || dup2(opened, fd) < 0)
        _exit(EXIT_BROKEN);
    close(opened);
}

static _Noreturn void run_child(int argc, char **argv, const char *kind, unsigned long nth,
                                bool *struck)
{
    redirect(STDIN_FILENO, "stdin", O_RDONLY | O_CREAT);
    redirect(STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC);
    alarm(HANG_S);
    int descriptors = open_descriptors();
    size_t bytes = allocated_bytes();
    fault_arm(kind, nth, struck);
    int status = __real_main(argc, argv);
    if (open_descriptors() != descriptors) {
        fputs("a descriptor leaked\n", stderr);
        status = EXIT_BROKEN;
    }
    // LeakSanitizer, which runs in exit, is slow and has nothing to find if all was freed.
    if (allocated_bytes() != bytes)
        exit(status);
    fflush(stdout);
    _exit(status);
}

int __wrap_main(int argc, char **argv)
{
    bool *struck = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (struck == MAP_FAILED)
        return EXIT_BROKEN;
    tzset(); // so that what it keeps is not counted against a child
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        char *number = strchr(line, ' ');
        if (!number)
            return EXIT_BROKEN;
        *number++ = '\0';
        *struck = false;
        int status;
        pid_t child = fork();
        if (child == 0)
            run_child(argc, argv, line, strtoul(number, NULL, 10), struck);
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return EXIT_BROKEN;
        printf("%d %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), *struck);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
