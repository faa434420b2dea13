package printer

import (
	"cmp"
	"context"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/i18n"
)

const (
	maxPendingJobs = 64
	// maxQueueTime keeps a ticket from being printed long after its buyer has left.
	maxQueueTime = 30 * time.Second
	// closeTimeout is how long Close waits for pending jobs.
	closeTimeout = 3 * time.Second
)

// Spooler prints jobs asynchronously, one at a time and in order. It is safe for concurrent use.
type Spooler struct {
	dataDir         string
	defaultLanguage i18n.Language
	ctx             context.Context
	cancel          context.CancelFunc

	mu           sync.Mutex
	lastJobDone  chan struct{} // closed when the most recently submitted job has ended
	pendingCount int
}

// NewSpooler returns a Spooler for the printer of dataDir. defaultLanguage applies if its settings name no language.
func NewSpooler(dataDir string, defaultLanguage i18n.Language) *Spooler {
	s := &Spooler{dataDir: dataDir, defaultLanguage: defaultLanguage, lastJobDone: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	close(s.lastJobDone)
	return s
}

// IsConfigured reports whether the terminal has a printer. Invalid settings count as one, so that a job reports them.
func (s *Spooler) IsConfigured() bool {
	settings, err := LoadSettings(s.dataDir)
	return err != nil || settings.Kind != KindNone
}

// Language returns the language to build documents in.
func (s *Spooler) Language() i18n.Language {
	settings, _ := LoadSettings(s.dataDir) // The next job reports invalid settings.
	return cmp.Or(settings.Language, s.defaultLanguage)
}

// Submit queues job without blocking. The channel is buffered and receives one result, which the caller may ignore.
func (s *Spooler) Submit(job Job) <-chan JobResult {
	result := make(chan JobResult, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pendingCount >= maxPendingJobs {
		result <- JobResult{Err: newBacklogError()}
		return result
	}
	submittedAt := time.Now()
	previousDone := s.lastJobDone
	done := make(chan struct{})
	s.lastJobDone = done
	s.pendingCount++
	go func() {
		defer close(done)
		<-previousDone
		result <- s.printJob(job, submittedAt)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.pendingCount--
	}()
	return result
}

func (s *Spooler) printJob(job Job, submittedAt time.Time) JobResult {
	settings, err := LoadSettings(s.dataDir)
	if err != nil {
		return JobResult{Err: station.Errorf(CodeNotPrinted, "%v", err)}
	}
	if time.Since(submittedAt) > maxQueueTime || s.ctx.Err() != nil {
		return JobResult{Err: newBacklogError()}
	}
	return settings.Print(s.ctx, job)
}

// Close waits up to closeTimeout for the pending jobs, and cancels those that remain.
func (s *Spooler) Close() {
	s.mu.Lock()
	lastJobDone := s.lastJobDone
	s.mu.Unlock()
	select {
	case <-lastJobDone:
	case <-time.After(closeTimeout):
	}
	s.cancel()
}
