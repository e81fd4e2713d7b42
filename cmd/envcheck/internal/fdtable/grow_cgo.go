//go:build linux && cgo

package fdtable

/*
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

// A constructor runs before Go's runtime starts its threads. The table never shrinks.
__attribute__((constructor)) static void grow(void) {
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
	int last = limit.rlim_cur < 1024 ? (int)limit.rlim_cur - 1 : 1023;
	for (int standard = 0; standard < 3; standard++) {
		int copy = fcntl(standard, F_DUPFD, last);
		if (copy >= 0) {
			close(copy);
			return;
		}
	}
}
*/
import "C"
