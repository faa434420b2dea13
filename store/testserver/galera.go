package testserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// galeraUser runs the nodes in place of root, whose rsync daemon could not write a state transfer.
	galeraUser            = "mysql"
	galeraBootstrapOption = "--wsrep-new-cluster"
	galeraPositionOption  = "--wsrep-start-position="
)

var (
	galeraProviderPaths = []string{"/usr/lib/galera/libgalera_smm.so", "/usr/lib64/galera/libgalera_smm.so"}

	recoveredPositionPattern = regexp.MustCompile(`Recovered position: ([0-9a-f-]+:-?\d+)`)
)

// galera implements replicationProtocol for MariaDB Galera. Its slices have a port for each node.
type galera struct {
	providerPath string
	// dataRoot has the nodes' data. It is not below the cluster's directory, which galeraUser may be unable to enter.
	dataRoot         string
	groupPorts       []*Port
	incrementalPorts []*Port
	snapshotPorts    []*Port
}

func newGalera() (*galera, error) {
	if err := requireEngine(EngineMariaDB); err != nil {
		return nil, err
	}
	providerIndex := slices.IndexFunc(galeraProviderPaths, pathExists)
	if providerIndex < 0 {
		return nil, errors.New("the Galera library is not installed: run `make install-clusters`")
	}
	const portsPerNode = 3
	ports, err := reservePorts(portsPerNode * mysqlClusterSize)
	if err != nil {
		return nil, err
	}
	dataRoot, err := os.MkdirTemp("", "wicket-galera")
	if err != nil {
		releasePorts(ports)
		return nil, fmt.Errorf("create the nodes' directory: %w", err)
	}
	chunks := slices.Collect(slices.Chunk(ports, mysqlClusterSize))
	return &galera{
		providerPath:     galeraProviderPaths[providerIndex],
		dataRoot:         dataRoot,
		groupPorts:       chunks[0],
		incrementalPorts: chunks[1],
		snapshotPorts:    chunks[2],
	}, nil
}

func (g *galera) startNode(index int, dir string) (*MySQL, error) {
	installed, err := findInstallation(EngineMariaDB)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return nil, fmt.Errorf("create the log's directory: %w", err)
	}
	dataDir := filepath.Join(g.dataRoot, filepath.Base(dir), "data")
	if err := installed.copyTemplate(dataDir); err != nil {
		return nil, err
	}
	command := []string{installed.serverPath}
	if os.Geteuid() == 0 {
		if _, err := runProgram(nil, "chown", galeraUser+":", g.dataRoot); err != nil {
			return nil, err
		}
		if _, err := runProgram(nil, "chown", "-R", galeraUser+":", filepath.Dir(dataDir)); err != nil {
			return nil, err
		}
		// The server's own option --user would clear its parent death signal.
		command = []string{
			"setpriv", "--reuid=" + galeraUser, "--regid=" + galeraUser, "--clear-groups", "--pdeathsig=KILL",
			installed.serverPath,
		}
		installed.userName = galeraUser
	}
	port, err := ReservePort()
	if err != nil {
		return nil, err
	}
	node := &MySQL{installation: installed, port: port}
	args := slices.Concat(command[1:], installed.buildServerArgs(dataDir, port), g.buildOptions(index))
	node.Process = NewProcess(filepath.Join(dir, "mysql.log"), node.ping, command[0], args...)
	if err := node.Start(); err != nil {
		node.Close()
		return nil, err
	}
	return node, nil
}

func (g *galera) buildOptions(index int) []string {
	providerOptions := fmt.Sprintf("gmcast.listen_addr=tcp://%s;ist.recv_addr=%[2]s;ist.recv_bind=%[2]s",
		g.groupPorts[index].Addr(), g.incrementalPorts[index].Addr())
	options := []string{
		smallBufferPool, "--innodb-autoinc-lock-mode=2", "--wsrep-on=ON", "--wsrep-provider=" + g.providerPath,
		"--wsrep-cluster-address=gcomm://" + joinPortAddrs(g.groupPorts),
		fmt.Sprint("--wsrep-node-name=node", index),
		"--wsrep-node-address=" + g.groupPorts[index].Addr(),
		"--wsrep-sst-receive-address=" + g.snapshotPorts[index].Addr(),
		"--wsrep-provider-options=" + providerOptions,
	}
	if index == 0 {
		options = append(options, galeraBootstrapOption)
	}
	return options
}

// restartNode recovers the node's position first, as the MariaDB service does, so that it fetches only what it lacks.
func (*galera) restartNode(_ int, node *MySQL) error {
	args := slices.DeleteFunc(slices.Clone(node.args), func(arg string) bool {
		return arg == galeraBootstrapOption || strings.HasPrefix(arg, galeraPositionOption)
	})
	output, err := exec.Command(node.path, append(args, "--wsrep-recover")...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("recover the Galera position: %w: %s", err, output)
	}
	match := recoveredPositionPattern.FindSubmatch(output)
	if match == nil {
		return fmt.Errorf("the output of --wsrep-recover has no position: %s", output)
	}
	node.args = append(args, galeraPositionOption+string(match[1]))
	return node.Start()
}

func (*galera) setIsolated(_ int, node *MySQL, isIsolated bool) error {
	value := "0"
	if isIsolated {
		value = "1"
	}
	return node.execStatements("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=" + value + "'")
}

func (*galera) ensureMember(_ int, node *MySQL) error {
	const query = "SELECT GROUP_CONCAT(variable_value ORDER BY variable_name) FROM information_schema.global_status" +
		" WHERE variable_name IN ('wsrep_cluster_size', 'wsrep_cluster_status', 'wsrep_local_state_comment')"
	status, err := node.QueryText(context.Background(), query)
	if err == nil && status != fmt.Sprint(mysqlClusterSize, ",Primary,Synced") {
		return fmt.Errorf("its cluster size, component and state are %s", status)
	}
	return err
}

// preferFirstNode has nothing to do, because every Galera node is writable.
func (*galera) preferFirstNode(*MySQL) error { return nil }

func (g *galera) close() {
	releasePorts(slices.Concat(g.groupPorts, g.incrementalPorts, g.snapshotPorts))
	_ = os.RemoveAll(g.dataRoot)
}
