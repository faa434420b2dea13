package harness

import (
	"context"
	"path/filepath"

	"wicket/store/testserver"
)

// ServerPair is one Redis server and one MySQL server.
type ServerPair struct {
	Redis *testserver.Redis
	MySQL *testserver.MySQL
}

// StartServerPair starts both servers, with their files under dir. mysqlOptions go to the MySQL server.
func StartServerPair(dir string, engine testserver.Engine, mysqlOptions ...string) (ServerPair, error) {
	redis, err := testserver.StartRedis(filepath.Join(dir, "redis"))
	if err != nil {
		return ServerPair{}, err
	}
	mysql, err := testserver.StartMySQL(filepath.Join(dir, "mysql"), engine, mysqlOptions...)
	if err != nil {
		redis.Close()
		return ServerPair{}, err
	}
	return ServerPair{Redis: redis, MySQL: mysql}, nil
}

// CreateGroup creates a group in a new database.
func (p ServerPair) CreateGroup(ctx context.Context, binary Binary, dir string, size TimetableSize) (*Group, error) {
	dsn, err := p.MySQL.NewDatabase()
	if err != nil {
		return nil, err
	}
	return CreateGroup(ctx, binary, dir, Servers{MySQL: dsn, Redis: p.Redis.URL()}, size)
}

// Close stops both servers. They cannot be started again.
func (p ServerPair) Close() {
	p.Redis.Close()
	p.MySQL.Close()
}
