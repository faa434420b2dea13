// Package wickettest runs groups of real terminals inside a test's process, on SQLite or on real servers.
// A test binary that uses servers calls testserver.RunTests from its TestMain.
package wickettest
