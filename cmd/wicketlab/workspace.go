package main

import (
	"context"
	"fmt"
	"os"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

// workspace is what a command needs before it starts a server.
type workspace struct {
	engine testserver.Engine
	binary harness.Binary
	dir    string // temporary; the command calls remove
}

// createWorkspace creates a temporary directory, and builds wicket into it unless globals names a binary.
func createWorkspace(ctx context.Context, globals *globalFlags) (*workspace, error) {
	engine := testserver.Engine(globals.engineName)
	if engine != testserver.EngineMySQL84 && engine != testserver.EngineMariaDB && !engine.IsCluster() {
		return nil, fmt.Errorf("there is no engine %q; use mysql, mariadb, galera or group-replication", engine)
	}
	dir, err := os.MkdirTemp("", "wicketlab")
	if err != nil {
		return nil, fmt.Errorf("create the workspace directory: %w", err)
	}
	w := &workspace{engine: engine, binary: harness.Binary(globals.binaryPath), dir: dir}
	if w.binary != "" {
		return w, nil
	}
	w.binary, err = harness.BuildBinary(ctx, dir)
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *workspace) remove() { _ = os.RemoveAll(w.dir) }
