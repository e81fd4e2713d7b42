//go:build linux && cgo

package room

/*
#cgo LDFLAGS: -Wl,--wrap=pthread_create -Wl,--wrap=pthread_attr_init
#include "room.h"
*/
import "C"

import _ "envcheck/cmd/envcheck/internal/inherited" // give_up.c restores what it remembers

func threadsAreScarce() bool { return C.room_scarce != 0 }
