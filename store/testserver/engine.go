package testserver

import (
	"fmt"
	"os"
)

// Engine names a server that implements the MySQL protocol.
type Engine string

// The engines that Wicket supports.
const (
	EngineMySQL84 Engine = "mysql"
	EngineMariaDB Engine = "mariadb"
)

// ResolveEngine returns the engine that StartMySQL runs when it is asked for requested. Few package managers can
// install both engines, so the installed one substitutes for a missing one, unless the environment variable CI is set.
func ResolveEngine(requested Engine) (Engine, error) {
	installed, err := findInstallation(requested)
	return installed.engine, err
}

func findInstallation(requested Engine) (installation, error) {
	if requested.IsCluster() {
		return installation{}, fmt.Errorf("this needs a single server, not %s; use mysql or mariadb", requested)
	}
	installations, err := listInstallationsOnce()
	if err != nil {
		return installation{}, err
	}
	return selectInstallation(installations, requested)
}

func selectInstallation(installations []installation, requested Engine) (installation, error) {
	if len(installations) == 0 {
		return installation{}, newNotInstalledError("MySQL or MariaDB")
	}
	for _, installed := range installations {
		if installed.engine == requested {
			return installed, nil
		}
	}
	substitute := installations[0]
	if os.Getenv("CI") != "" {
		return installation{}, fmt.Errorf("%s is not installed, and %s may not substitute for it while the "+
			"environment variable CI is set; install micromamba and run `make test`", requested, substitute.engine)
	}
	return substitute, nil
}

func describeSubstitution(requested, actual Engine) string {
	return fmt.Sprintf("testserver: %s is not installed, so %s runs instead", requested, actual)
}
