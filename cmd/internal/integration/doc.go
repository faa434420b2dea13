// Package integration tests end-to-end scenarios on real terminals, on every backend.
// Under go test -short it runs only the fast tests on SQLite.
package integration
