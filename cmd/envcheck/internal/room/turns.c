//go:build linux && cgo

// Ranks that start at once take turns, while each is still a single thread.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "room.h"

enum { MOST_WAIT_S = 20, PAUSE_US = 20000 };

static int read_text(const char *path, char *text, size_t size) {
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0) return 0;
	ssize_t length = read(file, text, size - 1);
	close(file);
	text[length > 0 ? length : 0] = 0;
	return length > 0;
}

// number_in returns -1 for "max", and for a file that is not there.
static long number_in(const char *mount, const char *group, const char *name) {
	char path[PATH_MAX], text[32];
	if (snprintf(path, sizeof path, "%s%s/%s", mount, group, name) >= (int)sizeof path || !read_text(path, text, sizeof text)) return -1;
	return text[0] == 'm' ? -1 : atol(text);
}

// cgroup_room returns the least that this process's cgroup, or one above it, has left.
static long cgroup_room(void) {
	char list[4096];
	if (!read_text("/proc/self/cgroup", list, sizeof list)) return LONG_MAX;
	const char *mount = "/sys/fs/cgroup/pids";
	char *group = strstr(list, ":pids:");
	if (!group) mount = "/sys/fs/cgroup", group = strstr(list, "0::/");
	if (!group) return LONG_MAX;
	group += strcspn(group, "/");
	group[strcspn(group, "\n")] = 0;
	if (!strcmp(group, "/")) group[0] = 0;

	long least = LONG_MAX;
	for (;;) {
		long most = number_in(mount, group, "pids.max");
		long left = most < 0 ? LONG_MAX : most - number_in(mount, group, "pids.current");
		if (left < least) least = left;
		char *last = strrchr(group, '/');
		if (!last) return least;
		*last = 0;
	}
}

long room_for_threads(void) {
	long room = cgroup_room();
	struct rlimit limit;
	if (getrlimit(RLIMIT_NPROC, &limit) == 0 && room > 0 && limit.rlim_cur < (rlim_t)room) room = limit.rlim_cur;
	return room;
}

// room_above_streams moves a descriptor out of the place of a closed standard stream.
int room_above_streams(int descriptor) {
	if (descriptor < 0 || descriptor > 2) return descriptor;
	int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
	close(descriptor);
	return moved;
}

// A turn is a name in Linux's abstract socket namespace. That writes no file, nothing can connect to it, and the
// kernel frees it at exec or exit. Where no turn can be had, the check goes ahead without.
int room_take_turn(long turns) {
	int holder = room_above_streams(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
	if (holder < 0) return -1;

	struct timespec start, now;
	clock_gettime(CLOCK_MONOTONIC, &start);
	do {
		for (long turn = 0; turn == 0 || turn < turns; turn++) {
			struct sockaddr_un name = {.sun_family = AF_UNIX};
			int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "envcheck-turn-%u-%ld", (unsigned)getuid(), turn);
			if (bind(holder, (struct sockaddr *)&name, offsetof(struct sockaddr_un, sun_path) + 1 + length) == 0 || errno != EADDRINUSE) return holder;
		}
		usleep(PAUSE_US);
		clock_gettime(CLOCK_MONOTONIC, &now);
	} while (now.tv_sec - start.tv_sec < MOST_WAIT_S);
	return holder;
}
