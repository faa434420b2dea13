package harness

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

var (
	headingPattern = regexp.MustCompile(`(?m)^##+ `)
	commentPattern = regexp.MustCompile(`(?m)(^|\s+)#.*$`)
	// argumentPattern matches a word of a shell command, which is either in single quotes or has no space.
	argumentPattern = regexp.MustCompile(`'[^']*'|\S+`)
)

// Manual is a Markdown page whose code blocks are run, so that they stay correct.
type Manual string

// ReadManual reads the page at path.
func ReadManual(path string) (Manual, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("read the manual, from the root of the source tree: %w", err)
	}
	return Manual(page), nil
}

// ListCodeBlocks returns the blocks in language between the line heading and the next heading.
func (m Manual) ListCodeBlocks(heading, language string) []string {
	_, section, _ := strings.Cut(string(m), "\n"+heading+"\n")
	section = headingPattern.Split(section, 2)[0]
	var blocks []string
	for _, remainder := range strings.Split(section, "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(remainder, "```")
		blocks = append(blocks, block)
	}
	return blocks
}

func (m Manual) listLines(heading, language string) []string {
	text := commentPattern.ReplaceAllString(strings.Join(m.ListCodeBlocks(heading, language), "\n"), "")
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// ListCommands returns the arguments of each wicket command under heading.
func (m Manual) ListCommands(heading string) [][]string {
	var commands [][]string
	for _, line := range m.listLines(heading, "sh") {
		arguments, isWicket := strings.CutPrefix(line, "wicket ")
		if !isWicket {
			continue
		}
		words := argumentPattern.FindAllString(arguments, -1)
		for i, word := range words {
			words[i] = strings.Trim(word, "'")
		}
		commands = append(commands, words)
	}
	return commands
}

// ListServerOptions returns the settings of the my.cnf blocks under heading, each as --name=value.
func (m Manual) ListServerOptions(heading string) []string {
	var options []string
	for _, line := range m.listLines(heading, "ini") {
		if name, value, isSetting := strings.Cut(line, " = "); isSetting {
			options = append(options, "--"+name+"="+value)
		}
	}
	return options
}
