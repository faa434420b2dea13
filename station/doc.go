// Package station is the model: the values, stored records and errors that every other package uses.
// It does no I/O, and imports no other package of this module.
//
// An [Entry] is one change, such as a sale or a refund. Its [Claim]s say which seats it takes and frees.
// A [Record] is one piece of the catalog. docs/architecture.md defines the terms and maps the packages.
package station
