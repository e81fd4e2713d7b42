// Package fuzz fuzzes the readers through the public API, and judges and prints what they read. See `make fuzz`.
package fuzz
