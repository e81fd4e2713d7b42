// Package design holds the tests of the code's shape: which package may import which, and what is exported.
package design
