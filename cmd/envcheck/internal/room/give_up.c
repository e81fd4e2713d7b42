//go:build linux && cgo

// Where Go's runtime cannot go on: one line, and then the job unchecked or an exit code.
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "room.h"

void inherited_restore(void);

static struct rlimit open_files; // which Go raises
volatile int room_verdict = -1;

void room_remember(void) { getrlimit(RLIMIT_NOFILE, &open_files); }

// unchecked_job returns the command of `run`, or NULL if a flag may forbid it or hides where it begins.
static char **unchecked_job(char **words) {
	if (*words && **words != '-') return words;
	for (; *words; words++) {
		if (!strcmp(*words, "--")) return words[1] ? words + 1 : NULL;
		if (strcasestr(*words, "unknown")) return NULL;
		// A word that follows no flag begins the command, and a later -- is the command's own.
		if (**words != '-' && (words[-1][0] != '-' || strchr(words[-1], '=') || !strcmp(words[-1], "-v") ||
		                       !strcmp(words[-1], "--verbose") || !strcmp(words[-1], "--smoke"))) return words;
	}
	return NULL;
}

void room_give_up(const char *lack) {
	static int begun;
	while (__sync_lock_test_and_set(&begun, 1)) pause(); // another thread is at it

	int is_run = room_words && room_words[1] && !strcmp(room_words[1], "run");
	char **job = is_run ? unchecked_job(room_words + 2) : NULL;
	const char *outcome = job ? "the job starts unchecked" : "nothing was checked";
	int verdict = room_verdict;
	if (verdict == 0) job = NULL, outcome = "the job is refused";
	if (verdict > 0 && is_run) {
		for (job = room_words; job[verdict];) job++;
		outcome = NULL;
	}
	void (*on_closed_pipe)(int) = signal(SIGPIPE, SIG_IGN);
	if (outcome) dprintf(2, "envcheck: no room %s; %s.\n", lack, outcome);
	int count = 0, code = is_run ? REFUSED : UNABLE;
	while (job && job[count]) count++;
	room_hand_over(code, job ? job[0] : "", count);
	if (!job) _exit(code);

	signal(SIGPIPE, on_closed_pipe);
	setrlimit(RLIMIT_NOFILE, &open_files);
	inherited_restore();
	room_exec(job[0], job);
}

void room_exec(const char *program, char **words) {
	execvp(program, words);
	int error = errno;
	dprintf(2, "envcheck: cannot run the command: %s\n", strerror(error));
	_exit(error == ENOENT ? NOT_FOUND : CANNOT_START);
}
