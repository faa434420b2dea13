package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/doctor"
)

var levelLabels = map[doctor.Level]string{
	doctor.LevelOK:      "ok",
	doctor.LevelWarning: "warning",
	doctor.LevelError:   "FAULT",
}

func (c *cli) newDoctorCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check the data directory, the servers, the clock and the printer, and name the remedies",
		Long:  "Works beside a running terminal. Exits with 1 if it finds a fault; a warning does not count.",
		Args:  cobra.NoArgs,
		RunE:  c.runDoctor,
	})
}

func (c *cli) runDoctor(cmd *cobra.Command, _ []string) error {
	results := doctor.RunChecks(cmd.Context(), c.dataDir, longTimeoutOptions)
	var rows [][]string
	for _, result := range results {
		rows = append(rows, []string{levelLabels[result.Level], result.Check, result.Detail})
		if result.Remedy != "" {
			rows = append(rows, []string{"", "", "Remedy: " + result.Remedy})
		}
	}
	return printCheckResult(cmd, map[string]any{"ok": results.OK(), "checks": results}, rows, results.OK())
}
