// Package kubernetes gives the files in docs/examples/kubernetes to a real API server, and runs their containers'
// commands on this machine. Its tests need the tag integration.
package kubernetes
