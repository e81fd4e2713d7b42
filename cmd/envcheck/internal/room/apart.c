//go:build linux && cgo

// A thread whose request a FUSE server has taken cannot be killed until the server answers, and so its process can
// neither exec nor end. Where such a mount exists, the check runs in a child, and this process acts on its word.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "room.h"

enum { REAP_TRIES = 1000, REAP_PAUSE_US = 200 };

// word is an exit code, or a program to run with the last count words of the command line. A pipe takes it whole.
struct word {
	int code, count;
	char program[PIPE_BUF - 2 * sizeof(int)];
};

static int to_parent = -1;

static int has_fuse(void) {
	FILE *mounts = fopen("/proc/self/mounts", "re");
	if (!mounts) return 0;
	char *line = NULL;
	size_t size;
	int found = 0;
	while (!found && getline(&line, &size, mounts) > 0) found = strstr(line, " fuse ") || strstr(line, " fuse.") || strstr(line, " fuseblk ");
	free(line);
	fclose(mounts);
	return found;
}

__attribute__((noreturn)) static void obey(pid_t child, int from_child) {
	struct word word;
	int status = UNABLE << 8;
	if (read(from_child, &word, sizeof word) != sizeof word) {
		waitpid(child, &status, 0);
		_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	}
	for (int try = 0; try < REAP_TRIES && waitpid(child, &status, WNOHANG) == 0; try++) usleep(REAP_PAUSE_US);
	if (word.count == 0) _exit(word.code);
	char **end = room_words;
	while (*end) end++;
	room_exec(word.program, end - word.count);
}

void room_go_apart(int turn) {
	int ends[2];
	if (!room_words || !has_fuse() || pipe2(ends, O_CLOEXEC) != 0) return;
	int reader = room_above_streams(ends[0]), writer = room_above_streams(ends[1]);
	pid_t parent = getpid(), child = reader < 0 || writer < 0 ? -1 : fork();
	if (child > 0) {
		close(writer);
		obey(child, reader);
	}
	close(reader);
	if (child < 0) {
		close(writer);
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent) _exit(UNABLE);
	close(turn); // the parent's, which a child that cannot end must not keep
	to_parent = writer;
}

void room_hand_over(int code, const char *program, int count) {
	if (to_parent < 0) return;
	struct word word = {code, count};
	snprintf(word.program, sizeof word.program, "%s", program);
	for (int stream = 0; stream < 3; stream++) close(stream); // or their readers would wait for this process
	_exit(write(to_parent, &word, sizeof word) == sizeof word ? 0 : UNABLE);
}
