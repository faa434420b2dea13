package printer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"time"

	"wicket/station"
)

// A job lasts until the printer has processed it, so its timeout is baseJobTimeout plus
// timeoutPerDocument for each document.
const (
	baseJobTimeout     = 10 * time.Second
	timeoutPerDocument = 2 * time.Second
)

// serialTimePerByte is added to the timeout of a device file. At 9600 baud, a few images take longer than the rest.
const serialTimePerByte = time.Second / 960

// lpWaitDelay limits the wait for the output pipes of lp to close after it exits or is killed.
const lpWaitDelay = time.Second

// Job is a set of documents that are printed together.
type Job struct {
	Documents  []Document
	OpenDrawer bool // opens the cash drawer, if there is one
}

// JobResult is the result of a Job.
type JobResult struct {
	// Sent means that the printer has processed the job or, if it cannot acknowledge one, that all data
	// was transmitted. It is false with a nil Err if the terminal has no printer.
	Sent     bool
	PaperLow bool
	Err      error
}

// Print makes exactly one attempt to print job. An empty job only queries the printer's status.
func (s Settings) Print(ctx context.Context, job Job) JobResult {
	ctx, cancel := context.WithTimeout(ctx, s.computeTimeout(job))
	defer cancel()
	var err error
	switch s.Kind {
	case KindNone:
		return JobResult{}
	case KindTCP, KindDevice:
		return s.printESCPOS(ctx, job)
	case KindQueue:
		err = s.submitToQueue(ctx, s.renderPages(job))
	case KindFile:
		err = s.appendToFile(s.renderPages(job))
	}
	return JobResult{Sent: err == nil, Err: err}
}

func (s Settings) computeTimeout(job Job) time.Duration {
	timeout := baseJobTimeout + time.Duration(len(job.Documents))*timeoutPerDocument
	if s.Kind == KindDevice {
		timeout += time.Duration(len(s.encodeJob(job))) * serialTimePerByte
	}
	return timeout
}

func (s Settings) renderPages(job Job) []string {
	pages := make([]string, len(job.Documents))
	for i, document := range job.Documents {
		pages[i] = document.RenderText(s.ColumnCount())
	}
	return pages
}

func (s Settings) submitToQueue(ctx context.Context, pages []string) error {
	if _, err := exec.LookPath("lp"); err != nil {
		return station.Errorf(CodeNotPrinted,
			"this machine has no `lp` command; install CUPS or choose another kind of printer")
	}
	if len(pages) == 0 {
		return nil
	}
	command := exec.CommandContext(ctx, "lp", s.listPitchOptions()...)
	if s.Target != "" {
		command.Args = append(command.Args, "-d", s.Target)
	}
	command.Stdin = strings.NewReader(strings.Join(pages, "\f"))
	command.WaitDelay = lpWaitDelay
	output, err := command.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return newInterruptedError(ctx.Err())
	default:
		return station.Errorf(CodeNotPrinted,
			"the print queue refused (%s); check it with `lpstat -t`", strings.TrimSpace(string(output)))
	}
}

// listPitchOptions returns the options of lp that fit a line on the paper. The default of CUPS, 10 characters
// to the inch, would wrap it on a roll.
func (s Settings) listPitchOptions() []string {
	const millimetresPerInch = 25.4
	printableInches := float64(paperSizesByWidthMM[s.PaperWidthMM].printableWidthMM) / millimetresPerInch
	charactersPerInch := math.Ceil(float64(s.ColumnCount()) / printableInches)
	return []string{"-o", fmt.Sprintf("cpi=%.0f", charactersPerInch), "-o", "lpi=8"}
}

func (s Settings) appendToFile(pages []string) error {
	file, err := os.OpenFile(s.Target, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return newUnreachableError(err)
	}
	var text strings.Builder
	for _, page := range pages {
		text.WriteString(page + "\n\n")
	}
	_, writeErr := file.WriteString(text.String())
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return newInterruptedError(err)
	}
	return nil
}
