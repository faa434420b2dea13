package testserver

import (
	"errors"
	"fmt"
	"path/filepath"
)

// EngineSpider selects the tests of the sharded archive. Only GetClusterEngine and SkipUnlessEngine use it.
const EngineSpider Engine = "spider"

const spiderShardCount = 2

// Spider is a MariaDB server for a ledger, and empty MariaDB servers for its shards.
type Spider struct {
	Head   *MySQL
	Shards []*MySQL
}

// StartSpider starts the servers in dir. headOptions must load the engine. It defines no shard on the head.
func StartSpider(dir string, headOptions ...string) (*Spider, error) {
	if err := requireEngine(EngineMariaDB); err != nil {
		return nil, err
	}
	head, err := StartMySQL(filepath.Join(dir, "head"), EngineMariaDB, headOptions...)
	if err != nil {
		return nil, errors.Join(err, errors.New("if the Spider engine is missing, run `make install-clusters`"))
	}
	spider := &Spider{Head: head}
	for index := range spiderShardCount {
		shard, err := StartMySQL(filepath.Join(dir, fmt.Sprint("shard", index)), EngineMariaDB,
			"--bind-address="+loopback+","+formatShardHost(index))
		if err != nil {
			spider.Close()
			return nil, err
		}
		spider.Shards = append(spider.Shards, shard)
	}
	return spider, nil
}

// formatShardHost returns a loopback address for each shard, because Spider needs their hosts to differ.
func formatShardHost(index int) string { return fmt.Sprint("127.0.1.", index+1) }

// FormatShardAddress returns the options HOST and PORT of CREATE SERVER for the shard at index.
func (s *Spider) FormatShardAddress(index int) string {
	return fmt.Sprintf("HOST '%s', PORT %s", formatShardHost(index), s.Shards[index].port)
}

// Close kills the servers and releases their ports.
func (s *Spider) Close() {
	s.Head.Close()
	for _, shard := range s.Shards {
		shard.Close()
	}
}
