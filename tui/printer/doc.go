// Package printer lays out tickets and shift sheets, and prints them on an ESC/POS printer,
// through the system's print queue or to a text file.
package printer
