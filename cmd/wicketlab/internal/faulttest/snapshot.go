package faulttest

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	_ "github.com/go-sql-driver/mysql"

	"wicket/cmd/wicketlab/internal/harness"
)

// accountedRangesSQL selects the first and last number of each range that is on a ticket,
// reserved for a terminal (state 2), or skipped with a reason (state 3).
const accountedRangesSQL = `SELECT number, number FROM tickets UNION ALL
	SELECT number, number FROM numbers WHERE state = 2 AND terminal <> 0 OR state = 3 AND reason <> '' UNION ALL
	SELECT first_number, last_number FROM skipped_ranges WHERE reason <> ''`

// ledgerSnapshot is the ledger's contents after the run.
type ledgerSnapshot struct {
	// From readTables.
	accountedNumbers map[int]bool
	highestAllocated int // the highest number known to have come from the counter
	paymentSum       harness.Cents

	// From readReports.
	tickets        []harness.Ticket
	reportedNet    harness.Cents // of the daily report
	reportedExtras harness.Cents
}

// readTables reads the register of numbers and the payments with SQL.
func (s *ledgerSnapshot) readTables(ctx context.Context, dsn string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return fmt.Errorf("open the ledger: %w", err)
	}
	defer db.Close()
	const totalsSQL = "SELECT (SELECT MAX(drawn) FROM fences), (SELECT COALESCE(SUM(amount), 0) FROM payments)"
	if err := db.QueryRowContext(ctx, totalsSQL).Scan(&s.highestAllocated, &s.paymentSum); err != nil {
		return fmt.Errorf("read the ledger's totals: %w", err)
	}
	var sweepTarget int
	if err := db.QueryRowContext(ctx, "SELECT target FROM sweep").Scan(&sweepTarget); err != nil {
		return fmt.Errorf("read the sweep target: %w", err)
	}
	if counter := max(s.highestAllocated, sweepTarget); counter >= minImplausibleCounter {
		return fmt.Errorf("the ledger adopted the implausible counter %d from Redis", counter)
	}
	s.accountedNumbers, err = readAccountedNumbers(ctx, db)
	if err != nil {
		return fmt.Errorf("read the register of numbers: %w", err)
	}
	return nil
}

func readAccountedNumbers(ctx context.Context, db *sql.DB) (map[int]bool, error) {
	rows, err := db.QueryContext(ctx, accountedRangesSQL)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	numbers := map[int]bool{}
	for rows.Next() {
		var first, last int
		if err := rows.Scan(&first, &last); err != nil {
			return nil, err
		}
		for number := first; number <= last; number++ {
			numbers[number] = true
		}
	}
	return numbers, rows.Err()
}

// listUnexplainedNumbers returns the numbers up to s.highestAllocated that are not in s.accountedNumbers.
func (s *ledgerSnapshot) listUnexplainedNumbers() []int {
	var numbers []int
	for number := 1; number <= s.highestAllocated; number++ {
		if !s.accountedNumbers[number] {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// readReports reads the tickets and the day's net revenue with the commands that a supervisor would use.
func (s *ledgerSnapshot) readReports(ctx context.Context, adminDir harness.DataDir) error {
	export, err := adminDir.Run(ctx, "export", "tickets", "--json")
	if err != nil {
		return err
	}
	for line := range bytes.Lines(export) {
		var ticket harness.Ticket
		if err := json.Unmarshal(line, &ticket); err != nil {
			return fmt.Errorf("decode an exported ticket: %w", err)
		}
		s.tickets = append(s.tickets, ticket)
	}
	var daily struct{ Net, Extras harness.Cents }
	if err := adminDir.RunJSON(ctx, &daily, "report", "daily"); err != nil {
		return err
	}
	s.reportedNet = daily.Net
	s.reportedExtras = daily.Extras
	return nil
}
