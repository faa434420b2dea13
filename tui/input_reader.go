package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
)

const (
	// maxPendingEvents bounds the keys that wait for a screen, and the part of a scan that is kept.
	maxPendingEvents = 1000
	// maxDeliveredEvents is how many typed characters can be rolled back; it exceeds any field's length.
	maxDeliveredEvents = maxFieldLength + station.PassLength
)

// InputHandler is a root model that takes its keys from an [InputReader].
type InputHandler interface {
	// IsReadyForInput is false while keys must wait in the reader.
	IsReadyForInput() bool
	GetInputTarget() InputTarget
	// HandleInput takes a [tea.KeyPressMsg], a [tea.PasteMsg] or a [ScanMsg].
	HandleInput(msg tea.Msg) tea.Cmd
}

// InputTarget describes what the next key would act on.
type InputTarget struct {
	Keys  Keys
	Field *Field // nil if there is none
	// Accepts reports whether text, arriving in one write after fieldValue, is plausible typing here.
	// If it is nil, no such text is.
	Accepts func(fieldValue, text string) bool
	// Restore, if set, is called after Field is rolled back, to restore the state that derives from it.
	Restore func() tea.Cmd
	// DetectsTypedNumbers makes a long number that Accepts refuses a scan, however slowly it is typed.
	DetectsTypedNumbers bool
	// IsLatencyCritical shortens the wait of a command character, such as "+", from burstTimeout to one frame.
	IsLatencyCritical bool
}

func (t InputTarget) isCommand(event inputEvent) bool {
	press, ok := event.msg.(tea.KeyPressMsg)
	return ok && t.Keys.find(press) >= 0
}

func (t InputTarget) getFieldValue() string {
	if t.Field == nil {
		return ""
	}
	return t.Field.Value()
}

func (t InputTarget) accepts(events burst) bool {
	fieldValue := events[0].fieldValue
	if events[0].rollback == nil {
		fieldValue = t.getFieldValue()
	}
	return t.Accepts != nil && t.Accepts(fieldValue, events.getText())
}

func (t InputTarget) createCheckpoint() func() tea.Cmd {
	restoreField := func() {}
	if t.Field != nil {
		restoreField = t.Field.createCheckpoint()
	}
	restoreState := t.Restore
	return func() tea.Cmd {
		restoreField()
		if restoreState == nil {
			return nil
		}
		return restoreState()
	}
}

// tailFilter says which keys are dropped because they continue the burst of the last scan.
type tailFilter int

const (
	dropNothing     tailFilter = iota
	dropTerminators            // after a ticket, whose length is known
	dropAll                    // after any other code, which may have several lines
)

// InputReader separates a barcode scanner's keys from typing, and queues keys while a screen is busy.
//
// A character that only edits a field is delivered at once, and rolled back if it turns out to start a scan.
// A character that is a command cannot be rolled back, so it waits to see whether a burst follows.
// A burst is a scan if it has a scanner's timing, ends with a pass, or is not plausible typing for its target.
// The zero value is ready to use.
type InputReader struct {
	// events[:deliveredCount] is the text typed since the last command. The other events are pending.
	events         []inputEvent
	deliveredCount int
	tailFilter     tailFilter

	lastEvent     inputEvent
	lastArrival   time.Time     // by getIdleTime
	busyDuration  time.Duration // spent on dispatching and drawing
	timerDeadline time.Time     // zero unless an inputTimeoutMsg is due
}

type inputTimeoutMsg struct{}

// getIdleTime reads a clock that stops while the program is busy, so that keys from one write have no interval.
func (r *InputReader) getIdleTime() time.Time { return time.Now().Add(-r.busyDuration) }

func (r *InputReader) addBusyTime(start time.Time) { r.busyDuration += time.Since(start) }

// Push queues msg if it is a key or a paste. A root model passes every message, and then calls Dispatch.
func (r *InputReader) Push(msg tea.Msg) {
	switch msg.(type) {
	case inputTimeoutMsg:
		r.timerDeadline = time.Time{}
	case tea.KeyPressMsg, tea.PasteMsg:
		now := r.getIdleTime()
		r.lastEvent = newInputEvent(msg, now.Sub(r.lastArrival), r.lastEvent)
		r.lastArrival = now
		if len(r.events)-r.deliveredCount < maxPendingEvents || r.lastEvent.isKey(quitKey) {
			r.events = append(r.events, r.lastEvent)
		}
	}
}

const quitKey = "ctrl+c"

// HasPendingQuit reports whether a Ctrl+C is waiting.
func (r *InputReader) HasPendingQuit() bool {
	return slices.ContainsFunc(r.events, func(event inputEvent) bool { return event.isKey(quitKey) })
}

// DiscardPending drops the waiting keys, except Ctrl+C, and the rest of a scan that is still arriving.
func (r *InputReader) DiscardPending() {
	pending := r.events[r.deliveredCount:]
	if len(pending) > 0 && r.lastEvent.text != "" {
		r.tailFilter = dropAll
	}
	kept := slices.DeleteFunc(pending, func(event inputEvent) bool { return !event.isKey(quitKey) })
	r.events = r.events[:r.deliveredCount+len(kept)]
}

// Dispatch delivers pending events until handler is busy, or the next event depends on keys yet to arrive.
func (r *InputReader) Dispatch(handler InputHandler) tea.Cmd {
	idleDuration := r.getIdleTime().Sub(r.lastArrival)
	defer r.addBusyTime(time.Now())
	var cmds []tea.Cmd
	for r.deliveredCount < len(r.events) && handler.IsReadyForInput() {
		cmd, timeout := r.dispatchNext(handler, idleDuration)
		cmds = append(cmds, cmd)
		if timeout > 0 {
			cmds = append(cmds, r.startTimer(timeout))
			break
		}
	}
	return tea.Batch(cmds...)
}

func (r *InputReader) startTimer(timeout time.Duration) tea.Cmd {
	deadline := time.Now().Add(timeout)
	if !r.timerDeadline.IsZero() && r.timerDeadline.Before(deadline) {
		return nil
	}
	r.timerDeadline = deadline
	return tea.Tick(timeout, func(time.Time) tea.Msg { return inputTimeoutMsg{} })
}

// dispatchNext makes progress on the first pending event, or returns how long that event must still wait.
func (r *InputReader) dispatchNext(handler InputHandler, idleDuration time.Duration) (tea.Cmd, time.Duration) {
	event := r.events[r.deliveredCount]
	if _, isScan := event.msg.(ScanMsg); isScan {
		r.removeThroughNext()
		return handler.HandleInput(event.msg), 0
	}
	if r.isScanTail(event) {
		r.events = slices.Delete(r.events, r.deliveredCount, r.deliveredCount+1)
		return nil, 0
	}
	r.tailFilter = dropNothing
	target := handler.GetInputTarget()
	if event.text == "" || event.isTyping {
		return r.deliverNext(handler, target), 0
	}

	start, end := r.findBurst()
	events := burst(r.events[start:end])
	timeout := r.lastEvent.getBurstTimeout()
	isCommand := target.isCommand(event)
	if isCommand && len(events) == 1 && target.IsLatencyCritical {
		timeout = time.Second / framesPerSecond
	}
	isComplete := end < len(r.events) || idleDuration >= timeout
	switch {
	case events.isFromInputMethod(), (isComplete || !isCommand) && isTypingAt(target, events):
		if isComplete {
			r.markTyping(start, end)
		}
		return r.deliverNext(handler, target), 0
	case !isComplete:
		return nil, timeout - idleDuration
	}
	return r.resolveBurst(target, start, end), 0
}

func (r *InputReader) isScanTail(event inputEvent) bool {
	if r.tailFilter == dropNothing || !event.continuesBurst {
		return false
	}
	return event.isTerminator() || r.tailFilter == dropAll && event.text != ""
}

// findBurst returns the bounds in r.events of the burst that contains the first pending event.
func (r *InputReader) findBurst() (start, end int) {
	start = r.deliveredCount
	for start > 0 && r.events[start].continuesBurst {
		start--
	}
	end = r.deliveredCount + 1
	for end < len(r.events) && r.events[end].continuesBurst && r.events[end].text != "" {
		end++
	}
	return start, end
}

func isTypingAt(target InputTarget, events burst) bool {
	if len(events) < minScanLength || events.isOneKeyRepeated() {
		return true
	}
	pass, _ := station.FindPassSuffix(events.getText())
	return pass == "" && !events.hasScannerTiming() && target.accepts(events)
}

func (r *InputReader) markTyping(start, end int) {
	for index := start; index < end; index++ {
		r.events[index].isTyping = true
	}
}

// resolveBurst turns a complete burst into a scan. In one write, typing may precede the scan or the text.
func (r *InputReader) resolveBurst(target InputTarget, start, end int) tea.Cmd {
	events := burst(r.events[start:end])
	if events.hasScannerTiming() {
		return r.replaceWithScan(start, end)
	}
	_, passLength := station.FindPassSuffix(events.getText())
	typedCount := 0
	if passLength > 0 {
		typedCount = events.findSuffix(passLength)
	} else if target.isCommand(events[0]) && !isBarcode(events.getText()) {
		typedCount = 1 // the command may open a field for the rest
	}
	if typedCount == 0 {
		return r.replaceWithScan(start, end)
	}
	r.markTyping(start, start+typedCount)
	r.events[start+typedCount].continuesBurst = false
	if start+typedCount < r.deliveredCount {
		return r.replaceWithScan(start+typedCount, end)
	}
	return nil
}

// replaceWithScan rolls back the delivered part of r.events[start:end], and makes one ScanMsg the next event.
func (r *InputReader) replaceWithScan(start, end int) tea.Cmd {
	rollback := r.events[start].rollback
	scan := newScanMsg(burst(r.events[start:end]).getText())
	r.events = slices.Replace(r.events, 0, end, inputEvent{msg: scan})
	r.deliveredCount = 0
	r.tailFilter = dropAll
	if scan.IsTicket {
		r.tailFilter = dropTerminators
	}
	if rollback == nil {
		return nil
	}
	return rollback()
}

func (r *InputReader) deliverNext(handler InputHandler, target InputTarget) tea.Cmd {
	event := &r.events[r.deliveredCount]
	msg := event.msg
	isCommand := event.text == "" || target.isCommand(*event)
	if isCommand && event.text != "" && station.EndsWithPartialPass(burst(r.events[:r.deliveredCount+1]).getText()) {
		msg = tea.PasteMsg{Content: event.text} // a digit from a slow scanner, such as the French "-" for 6
		isCommand = false
	}
	if !isCommand {
		event.fieldValue = target.getFieldValue()
		event.rollback = target.createCheckpoint()
		r.deliveredCount++
		if r.deliveredCount > maxDeliveredEvents {
			r.events = r.events[1:]
			r.deliveredCount--
		}
		return handler.HandleInput(msg)
	}
	if event.isTerminator() || event.isKey("+") {
		if start, found := r.findSlowScan(target); found {
			event.text = ""
			return r.replaceWithScan(start, r.deliveredCount+1)
		}
	}
	r.removeThroughNext()
	return handler.HandleInput(msg)
}

func (r *InputReader) removeThroughNext() {
	r.events = r.events[r.deliveredCount+1:]
	r.deliveredCount = 0
}

// findSlowScan returns the index of a code at the end of the delivered text. It goes by content, for
// scanners that are as slow as a person.
func (r *InputReader) findSlowScan(target InputTarget) (start int, found bool) {
	events := burst(r.events[:r.deliveredCount])
	text := events.getText()
	if _, passLength := station.FindPassSuffix(text); passLength > 0 {
		return events.findSuffix(passLength), true
	}
	text = station.Narrow(text)
	digitCount := len(text) - len(strings.TrimRight(text, "0123456789"))
	if !target.DetectsTypedNumbers || digitCount < station.NumberDigits {
		return 0, false
	}
	start = events.findSuffix(digitCount)
	lastPause := len(events) - 1
	for lastPause > start && events[lastPause].interval < longBurstTimeout {
		lastPause--
	}
	if IsLongNumber(events[lastPause:].getText()) { // the digits before the pause were typed by hand
		start = lastPause
	}
	return start, !target.accepts(events[start:])
}
