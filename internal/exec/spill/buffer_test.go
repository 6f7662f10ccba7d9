package spill

import (
	"context"
	"errors"
	"testing"

	"flightd/internal/exec/pipeline"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

func TestCancellationEndsASpillAtTheNextBlock(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	q := pipeline.NewScheduler(1).Start(ctx, pipeline.Settings{Memory: memory.NewPool(1 << 30).NewAccount()})
	defer q.Close()
	folder, err := OpenFolder(t.TempDir(), 0)
	if err != nil {
		t.Fatal(err)
	}
	file := folder.NewFile(q)
	defer file.Close()
	buffer := file.NewBuffer([]*vector.Type{vector.Int64})
	defer buffer.Close()
	batch := &vector.Batch{Columns: []*vector.Vector{vector.New(vector.Int64, 10)}, Len: 10}
	for range 5 {
		if err := buffer.Append(q.Main(), batch, vector.Rows(batch.Len)); err != nil {
			t.Fatal(err)
		}
		buffer.Seal()
	}
	cancel()
	if err := buffer.Spill(q.Main()); !errors.Is(err, context.Canceled) || folder.Written() != buffer.Blocks[0].Size {
		t.Errorf("wrote %d bytes, and returned %v", folder.Written(), err)
	}
}
