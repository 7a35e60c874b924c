// Preloaded into a command, it counts the writes under $KILL_UNDER that the command and its
// programs make, in the file $KILL_LOG. Just before write number $KILL_AT it kills the command.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RECORD 256

__attribute__((constructor)) static void note_the_command(void) {
  char pid[16];
  snprintf(pid, sizeof pid, "%d", getpid());
  setenv("KILL_PID", pid, 0);
}

static void count(const char* call, int folder, const char* path) {
  const char* under = getenv("KILL_UNDER");
  char link[32] = "/proc/self/cwd", base[PATH_MAX] = "", whole[2 * PATH_MAX], line[RECORD + 1];
  if (!under) return;
  if (folder != AT_FDCWD) snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
  if (path[0] != '/' && readlink(link, base, sizeof base - 1) < 0) return;
  snprintf(whole, sizeof whole, "%s%s%s", base, *base ? "/" : "", path);
  if (strncmp(whole, under, strlen(under)) != 0) return;
  int exists = access(whole, F_OK) == 0;
  if (exists ? strstr(call, "mkdir") : strstr(call, "unlink")) return;  // it changes nothing

  // Records of one length make the end of an appended one its number, whichever process writes.
  snprintf(line, sizeof line, "%-9s %-245.245s\n", call, whole + strlen(under));
  int log = syscall(SYS_openat, AT_FDCWD, getenv("KILL_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
  long number = write(log, line, RECORD) == RECORD ? lseek(log, 0, SEEK_CUR) / RECORD : 0;
  close(log);
  if (number == atol(getenv("KILL_AT"))) {
    kill(atoi(getenv("KILL_PID")), SIGKILL);
    kill(getpid(), SIGKILL);
  }
}

#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, #name))
#define WRAP(name, parameters, folder, ...) \
  int name parameters {                     \
    count(#name, folder, path);             \
    return ((int(*) parameters)REAL(name))(__VA_ARGS__); \
  }

WRAP(mkdir, (const char* path, mode_t mode), AT_FDCWD, path, mode)
WRAP(rmdir, (const char* path), AT_FDCWD, path)
WRAP(unlink, (const char* path), AT_FDCWD, path)
WRAP(unlinkat, (int at, const char* path, int flags), at, at, path, flags)
WRAP(rename, (const char* from, const char* path), AT_FDCWD, from, path)
WRAP(renameat, (int a, const char* from, int at, const char* path), at, a, from, at, path)
WRAP(link, (const char* from, const char* path), AT_FDCWD, from, path)
WRAP(linkat, (int a, const char* from, int at, const char* path, int f), at, a, from, at, path, f)
WRAP(symlink, (const char* from, const char* path), AT_FDCWD, from, path)
WRAP(chmod, (const char* path, mode_t mode), AT_FDCWD, path, mode)

#define WRAP_OPEN(name)                                                   \
  int name(const char* path, int flags, ...) {                            \
    va_list rest;                                                         \
    va_start(rest, flags);                                                \
    mode_t mode = va_arg(rest, mode_t);                                   \
    va_end(rest);                                                         \
    if (flags & (O_WRONLY | O_RDWR)) count(#name, AT_FDCWD, path);        \
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);              \
  }

WRAP_OPEN(open)
WRAP_OPEN(open64)
