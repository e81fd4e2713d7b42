//go:build linux && cgo

package room

/*
#cgo LDFLAGS: -Wl,--wrap=pthread_create -Wl,--wrap=pthread_attr_init
#include "room.h"
*/
import "C"

import _ "envcheck/cmd/envcheck/internal/inherited" // give_up.c restores what it remembers

func threadsAreScarce() bool { return C.room_scarce != 0 }

// Settle makes the verdict of `run` stand even if threads then run out. It takes the job to start, or none for a refusal.
func Settle(args []string) { C.room_verdict = C.int(len(args)) }

// HandOver ends a check that runs apart, and has the process that the user started exit with a code or, given args,
// become a program. args must be the end of the command line. Where the check does not run apart, it returns.
func HandOver(code int, program string, args []string) {
	C.room_hand_over(C.int(code), C.CString(program), C.int(len(args)))
}
