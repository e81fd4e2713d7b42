// Package fdtable makes room, by being imported, for the libraries that a check holds open.
//
// Once a process has threads, Linux waits for an RCU grace period each time that it doubles the table of descriptors,
// from 64 on. That can take longer than the whole check. Without cgo no code runs early enough, but there the wait
// for nvidia-smi hides it.
package fdtable
