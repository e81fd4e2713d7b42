// Package inherited undoes, before an exec, what Go's runtime changed in the process as it started.
package inherited
