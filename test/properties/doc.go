// Package properties holds seeded tests of what must be true of every environment.
package properties
