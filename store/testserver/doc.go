// Package testserver starts real Redis, MySQL and MariaDB servers on free loopback ports, and injects faults
// into them. Tests, the benchmarks and the fault drill use it; the product does not.
//
// Under go test -short, each function that takes a testing.TB and needs a server skips the test instead.
package testserver
