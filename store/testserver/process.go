package testserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	startTimeout = 2 * time.Minute
	stopTimeout  = 2 * time.Minute
	logTailBytes = 2000
)

// Process is a program that can be killed, suspended and restarted with the same arguments.
// On Linux it exits with its parent. It is safe for concurrent use.
type Process struct {
	// Env has variables, as NAME=value, that the next Start adds to the environment.
	Env []string

	path       string
	args       []string
	logPath    string
	checkReady func() error

	mu     sync.Mutex
	child  *os.Process   // nil before the first Start
	exited chan struct{} // closed when child has exited
}

// NewProcess returns a process, not yet started, whose output is appended to logPath.
// Start returns once checkReady returns nil.
func NewProcess(logPath string, checkReady func() error, path string, args ...string) *Process {
	return &Process{path: path, args: args, logPath: logPath, checkReady: checkReady}
}

// Start runs the program, unless it is running, and waits until it is ready.
func (p *Process) Start() error {
	exited, err := p.spawnChild()
	if err != nil {
		return fmt.Errorf("start %s: %w", p.path, err)
	}
	deadline := time.After(startTimeout)
	for {
		err := p.checkReady()
		if err == nil {
			return nil
		}
		select {
		case <-exited:
			return fmt.Errorf("%s exited while starting:\n%s", p.path, p.readLogTail())
		case <-deadline:
			p.Kill()
			return fmt.Errorf("%s is not ready after %s: %w\n%s", p.path, startTimeout, err, p.readLogTail())
		case <-time.After(pollInterval):
		}
	}
}

func (p *Process) spawnChild() (<-chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isRunning() {
		return p.exited, nil
	}
	logFile, err := os.OpenFile(p.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, fileMode)
	if err != nil {
		return nil, fmt.Errorf("open the log: %w", err)
	}
	defer logFile.Close()
	cmd := exec.Command(p.path, p.args...)
	cmd.Env = append(os.Environ(), p.Env...)
	cmd.Stdout = logFile
	cmd.Stderr = logFile
	setParentDeathSignal(cmd)

	startResult := make(chan error)
	exited := make(chan struct{})
	go func() {
		// Linux sends the parent death signal when the forking thread exits, so that thread must outlive the child.
		runtime.LockOSThread()
		defer close(exited)
		err := cmd.Start()
		startResult <- err
		if err == nil {
			_ = cmd.Wait() // The child is usually killed, so its exit status means nothing.
		}
	}()
	if err := <-startResult; err != nil {
		return nil, err
	}
	p.child = cmd.Process
	p.exited = exited
	return exited, nil
}

// isRunning reports whether the child has started and not exited. The caller holds p.mu.
func (p *Process) isRunning() bool {
	if p.child == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Pid returns the process ID, or 0 if the program is not running.
func (p *Process) Pid() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isRunning() {
		return 0
	}
	return p.child.Pid
}

// Kill sends SIGKILL and waits until the program has exited.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isRunning() {
		_ = p.child.Kill() // Fails only if the child has just exited.
		<-p.exited
	}
}

// Stop sends SIGTERM, as a service manager does, and waits until the program has exited.
func (p *Process) Stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isRunning() {
		return nil
	}
	if err := p.child.Signal(syscall.SIGTERM); err != nil {
		return fmt.Errorf("send SIGTERM to %s: %w", p.path, err)
	}
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopTimeout):
		return fmt.Errorf("%s still runs %s after SIGTERM", p.path, stopTimeout)
	}
}

// Suspend sends SIGSTOP. The program's connections stay open, and it responds on none of them.
func (p *Process) Suspend() { p.sendSignal(suspendProcess) }

// Resume sends SIGCONT, which ends a Suspend.
func (p *Process) Resume() { p.sendSignal(resumeProcess) }

func (p *Process) sendSignal(send func(*os.Process) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isRunning() {
		return
	}
	if err := send(p.child); err != nil && !errors.Is(err, os.ErrProcessDone) {
		panic(fmt.Sprintf("testserver: cannot suspend or resume %s: %v", p.path, err))
	}
}

// readLogTail returns the last logTailBytes of the log, or the text of the error that prevents reading it.
func (p *Process) readLogTail() []byte {
	content, err := os.ReadFile(p.logPath)
	if err != nil {
		return []byte(err.Error())
	}
	return content[max(0, len(content)-logTailBytes):]
}
