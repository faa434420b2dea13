package faulttest

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"wicket/store/testserver"
)

const (
	// maxMasterFreeze is too short for the sentinels to begin a failover, which would overlap the next fault.
	maxMasterFreeze = 500 * time.Millisecond
	// minImplausibleCounter is the lowest of the high values that corruptCounter sets. No run sells that many tickets.
	minImplausibleCounter = 50_000_000
)

// corruptCounterScript replaces each ticket counter with ARGV[1], or with a list if that is empty.
const corruptCounterScript = `
for _, key in ipairs(redis.call('KEYS', 'wicket:*:counter')) do
  redis.call('DEL', key)
  redis.call(ARGV[1] == '' and 'RPUSH' or 'SET', key, ARGV[1])
end
return 0`

func (p faultParams) killRedis() error { return p.killProcess(p.cluster.redis.Process) }

func (p faultParams) freezeRedis() error { return p.freezeProcess(p.cluster.redis.Process) }

func (p faultParams) flushRedis() error { return p.cluster.redis.Flush() }

// rollBackRedis restarts Redis from a snapshot that is p.duration old.
func (p faultParams) rollBackRedis() error {
	if err := p.cluster.redis.SaveSnapshot(); err != nil {
		return err
	}
	time.Sleep(p.duration)
	p.cluster.redis.Kill()
	return p.cluster.redis.Start()
}

// corruptCounter sets the ticket counter to a value that is too high, too low, malformed or of the wrong type.
func (p faultParams) corruptCounter() error {
	values := []any{minImplausibleCounter, 99_999_990, 100_000_005, 1, -7, "abc", ""}
	client := redis.NewClient(&redis.Options{Addr: p.cluster.redis.Addr(), Protocol: 2, DisableIdentity: true})
	defer client.Close()
	value := values[p.randomValue%len(values)]
	if err := client.Eval(context.Background(), corruptCounterScript, nil, value).Err(); err != nil {
		return fmt.Errorf("set the ticket counter to %v: %w", value, err)
	}
	return nil
}

func (p faultParams) failOverRedis() error { return p.cluster.sentinel.Failover() }

func (p faultParams) freezeRedisMaster() error {
	master, err := p.cluster.sentinel.GetMaster()
	if err != nil {
		return err
	}
	p.duration = min(p.duration, maxMasterFreeze)
	return p.freezeProcess(master.Process)
}

func (p faultParams) killRedisNode() error { return p.killProcess(p.selectRedisNode()) }

func (p faultParams) freezeRedisNode() error { return p.freezeProcess(p.selectRedisNode()) }

func (p faultParams) selectRedisNode() *testserver.Process {
	nodes := p.cluster.redisCluster.Nodes
	return nodes[p.randomValue%len(nodes)].Process
}
