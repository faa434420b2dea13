package batch

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/station"
)

// doubler is a Batcher that doubles each input. Each batch blocks until it receives from release.
type doubler struct {
	Batcher[int, int]
	release chan struct{}
	started chan int // the size of each batch that has started
	callers sync.WaitGroup
}

func newDoubler() *doubler {
	d := &doubler{release: make(chan struct{}), started: make(chan int, station.MaxBatchSize)}
	d.Run = func(inputs []int) ([]int, error) {
		d.started <- len(inputs)
		<-d.release
		outputs := make([]int, len(inputs))
		for i, input := range inputs {
			outputs[i] = 2 * input
		}
		return outputs, nil
	}
	return d
}

// startCalls starts count calls of Do, one after another, each of which checks its own output.
func (d *doubler) startCalls(t *testing.T, count int) {
	for input := range count {
		d.callers.Go(func() {
			output, err := d.Do(input)
			assert.NoError(t, err)
			assert.Equal(t, 2*input, output)
		})
		synctest.Wait()
	}
}

// finishCalls releases every batch, waits for the calls, and returns the size of each batch.
func (d *doubler) finishCalls() []int {
	close(d.release)
	d.callers.Wait()
	close(d.started)
	var sizes []int
	for size := range d.started {
		sizes = append(sizes, size)
	}
	return sizes
}

func TestDo_GroupsCallsIntoBoundedBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batcher := newDoubler()

		batcher.startCalls(t, 3*station.MaxBatchSize)

		require.Len(t, batcher.started, 1)
		expected := []int{1, station.MaxBatchSize, station.MaxBatchSize, station.MaxBatchSize - 1}
		require.Equal(t, expected, batcher.finishCalls())
	})
}

func TestDo_AtMostTwoBatchesOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batcher := newDoubler()
		batcher.ShouldOverlap = func(size int) bool { return size >= 3 }

		batcher.startCalls(t, 10)

		require.Len(t, batcher.started, 2)
		require.Equal(t, []int{1, 3, 6}, batcher.finishCalls())
	})
}

func TestDo_RunError(t *testing.T) {
	expected := errors.New("batch failed")
	batcher := Batcher[int, int]{Run: func([]int) ([]int, error) { return []int{1}, expected }}

	output, err := batcher.Do(1)

	require.ErrorIs(t, err, expected)
	require.Zero(t, output)
}

func TestDo_NoOutputs(t *testing.T) {
	batcher := Batcher[int, int]{Run: func([]int) ([]int, error) { return nil, nil }}

	output, err := batcher.Do(1)

	require.NoError(t, err)
	require.Zero(t, output)
}

func TestMapResults_MissingKey(t *testing.T) {
	actual := MapResults([]string{"b", "missing", "a"}, map[string]int{"a": 1, "b": 2})

	require.Equal(t, []int{2, 0, 1}, actual)
}
