//go:build linux && cgo

// What must be settled before Go's runtime starts, and how it gets its threads.
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "room.h"

enum {
	FLOOR_KIB = 1000000, // see docs/limits.md
	SMALL_STACK = 2 << 20,
	// With room for no more threads than SCARCE, a check and its children keep to about FEW; else they may take MANY.
	SCARCE = 1024, AMPLE = 8192, FEW = 20, MANY = 64,
	THREAD_TRIES = 200, THREAD_PAUSE_US = 10000,
};

char **room_words;
int room_scarce;
static int space_is_limited;

// may_check_machine leaves out the child, which has its parent's turn, and what may wait on a pipe from another envcheck.
static int may_check_machine(void) {
	static const char *const others[] = {"--envcheck-nvml-child", "compare", "explain", "matrix", "completion"};
	if (!room_words || !room_words[1] || !strcmp(room_words[1], "run")) return 1;
	for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
		if (!strcmp(room_words[1], others[i])) return 0;
	}
	for (char **word = room_words; *word; word++) {
		if (!strcmp(*word, "-")) return 0;
	}
	return 1;
}

__attribute__((constructor)) static void start(int count, char **words) {
#ifdef __GLIBC__
	if (count > 0) room_words = words;
#endif
	room_remember();

	struct rlimit space;
	if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
		space_is_limited = 1;
#ifdef M_ARENA_MAX
		mallopt(M_ARENA_MAX, 1); // else each thread reserves 64 MiB
#endif
		if (space.rlim_cur / 1024 < FLOOR_KIB) {
			char lack[96];
			snprintf(lack, sizeof lack, "under ulimit -v %lu, since it needs %d", (unsigned long)(space.rlim_cur / 1024), FLOOR_KIB);
			room_give_up(lack);
		}
	}

	long threads = room_for_threads();
	room_scarce = threads <= SCARCE;
	if (!may_check_machine()) return;
	// Half is left to the ranks that wait, and to the jobs that have started.
	room_go_apart(threads < AMPLE ? room_take_turn(threads / 2 / (room_scarce ? FEW : MANY)) : -1);
}

// The linker sends the calls of Go's runtime to the two functions below, and leaves those of the driver alone.
int __real_pthread_attr_init(pthread_attr_t *);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// A thread's stack is otherwise as large as ulimit -s.
int __wrap_pthread_attr_init(pthread_attr_t *attributes) {
	int error = __real_pthread_attr_init(attributes);
	if (!error && space_is_limited) pthread_attr_setstacksize(attributes, SMALL_STACK);
	return error;
}

// Go would abort after a fifth of a second.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
	for (int try = 0; try < THREAD_TRIES; try++) {
		int error = __real_pthread_create(thread, attributes, run, argument);
		if (error != EAGAIN) return error;
		usleep(THREAD_PAUSE_US);
	}
	room_give_up("for a thread under ulimit -u or the cgroup's pids.max");
}
