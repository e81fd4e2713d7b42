//go:build linux && cgo

package inherited

/*
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>

static sigset_t ignored, blocked;
static int parent_death, closed[3];

// A constructor runs before Go's runtime installs its handlers, unblocks signals and fills closed descriptors.
// This one comes first, since that of package room may exec.
__attribute__((constructor(101))) static void remember(void) {
	sigprocmask(SIG_SETMASK, 0, &blocked);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, 0, &action) == 0 && action.sa_handler == SIG_IGN) sigaddset(&ignored, number);
	}
	for (int fd = 0; fd < 3; fd++) closed[fd] = fcntl(fd, F_GETFD) < 0;
	prctl(PR_GET_PDEATHSIG, &parent_death);
}

void inherited_restore(void) {
	for (int number = 1; number < NSIG; number++) {
		if (sigismember(&ignored, number) == 1) signal(number, SIG_IGN);
	}
	for (int fd = 0; fd < 3; fd++) {
		if (closed[fd]) fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	// Only the first thread has this, and exec may be called from another.
	prctl(PR_SET_PDEATHSIG, parent_death);
	sigprocmask(SIG_SETMASK, &blocked, 0);
}
*/
import "C"

// Restore brings back the ignored and blocked signals, the parent-death signal and the closed standard descriptors.
// Call it on a locked thread, just before exec.
func Restore() { C.inherited_restore() }
