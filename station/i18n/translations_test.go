package i18n

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTranslations_CoverEveryText(t *testing.T) {
	var missing []string
	for text, file := range collectTexts(t, selectTextArgument) {
		translation, isTranslated := getChineseTexts()[text]
		switch {
		case isTranslated:
			assert.Equal(
				t,
				parseVerbs(text),
				parseVerbs(translation),
				"%s: the verbs of %q and %q",
				file,
				text,
				translation,
			)
		case letterPattern.MatchString(verbPattern.ReplaceAllString(text, "")):
			missing = append(missing, fmt.Sprintf("%s: %q", file, text))
		}
	}
	slices.Sort(missing)
	require.Zero(t, len(missing), "add to a file in zh/:\n%s", strings.Join(missing, "\n"))
}

func TestTranslations_NoUnusedKey(t *testing.T) {
	literals := collectTexts(t, func(node ast.Node) ast.Expr {
		expression, _ := node.(ast.Expr)
		return expression
	})
	for text := range getChineseTexts() {
		assert.NotEmpty(t, literals[text], "unused translation %q", text)
	}
}

func TestTranslations_FilesAgree(t *testing.T) {
	names, err := fs.Glob(files, "zh/*.json")
	require.NoError(t, err)
	for _, name := range names {
		data, err := files.ReadFile(name)
		require.NoError(t, err)
		var texts map[string]string
		require.NoError(t, json.Unmarshal(data, &texts), name)
		for text, translation := range texts {
			assert.NotEmpty(t, translation, "%s: %q", name, text)
			assert.Equal(t, getChineseTexts()[text], translation, "%s: %q has two translations; keep one", name, text)
		}
	}
}

var (
	verbPattern   = regexp.MustCompile(`%(?:%|([-+#0-9.]*)(?:\[(\d+)\])?([a-zA-Z]))`)
	letterPattern = regexp.MustCompile(`[a-zA-Z]`)
)

// parseVerbs maps each argument's index to its verb, so a translation may reorder them with %[2]s.
func parseVerbs(format string) map[int]string {
	verbs := map[int]string{}
	argumentIndex := 0
	for _, match := range verbPattern.FindAllStringSubmatch(format, -1) {
		if match[0] == "%%" {
			continue
		}
		argumentIndex++
		if match[2] != "" {
			argumentIndex, _ = strconv.Atoi(match[2])
		}
		verbs[argumentIndex] = match[1] + match[3]
	}
	return verbs
}

// collectTexts maps each user-visible text to a file that uses it. The lab is for developers, and is not translated.
func collectTexts(t *testing.T, selectText func(ast.Node) ast.Expr) map[string]string {
	texts := map[string]string{}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "wicketlab") {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if text, ok := evaluateLiteral(selectText(node)); ok {
				texts[text] = path
			}
		}
		return nil
	})
	require.NoError(t, err)
	require.NotEmpty(t, texts)
	return texts
}

// selectTextArgument returns the user-visible argument, if node is a call that has one.
func selectTextArgument(node ast.Node) ast.Expr {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	name, owner := fmt.Sprint(call.Fun), "station"
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name, owner = selector.Sel.Name, fmt.Sprint(selector.X)
	}
	isErrorf := name == "Errorf" && owner == "station"
	isFeedProblem := slices.Contains([]string{"fail", "failOnce", "warnEach", "warn"}, name)
	switch {
	case (isErrorf || isFeedProblem) && len(call.Args) > 1:
		return call.Args[1]
	case name == "T" || name == "Translate" || name == "Key" || name == "Bind":
		return call.Args[0]
	}
	return nil
}

func evaluateLiteral(expr ast.Expr) (string, bool) {
	switch expr := expr.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(expr.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, leftOK := evaluateLiteral(expr.X)
		right, rightOK := evaluateLiteral(expr.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}
