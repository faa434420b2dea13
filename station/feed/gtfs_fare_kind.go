package feed

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// wordPattern matches the words of CHILD_1, childFare and Tarif réduit.
	wordPattern       = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+`)
	adultPattern      = regexp.MustCompile(`\b(adults?|adulte|adulto|erwachsene)\b|成人|大人`)
	concessionPattern = regexp.MustCompile(`\b(child(ren)?|kids?|infants?|youth|junior|teen|students?|pupils?|` +
		`seniors?|elderly|pensioners?|disabled|disability|medicare|veterans?|military|concession(s|ary)?|` +
		`reduced|discount(ed)?|half|enfants?|r[eé]duit|kind(er)?|erm(ä|ae)(ß|ss)igt|niños?|estudiantes?|` +
		`reducid[ao]|ridotto|ulgowy)\b|儿童|兒童|学生|學生|老人|老年|半票|半价|优惠|優惠|小児|小人|子供|こども|割引`)
	appPattern = regexp.MustCompile(`\b(app|mobile|online)\b|アプリ|手机`)
)

// splitWords returns the words of names in lower case, separated by spaces.
func splitWords(names []string) string {
	return strings.ToLower(strings.Join(wordPattern.FindAllString(strings.Join(names, " "), -1), " "))
}

// isConcession reports whether names, which may be IDs, mark a fare that adults do not pay.
func isConcession(names ...string) bool {
	words := splitWords(names)
	return concessionPattern.MatchString(words) && !adultPattern.MatchString(words)
}

// isAppOnly reports whether names, which may be IDs, mark a fare that is not sold at a counter.
func isAppOnly(names ...string) bool { return appPattern.MatchString(splitWords(names)) }

// reportIgnoredFares warns that fareIDs in the file fileName are not full fares at a counter. It modifies fareIDs.
func (g *gtfsParser) reportIgnoredFares(fileName string, fareIDs []string) {
	if len(fareIDs) == 0 {
		return
	}
	slices.Sort(fareIDs)
	g.warn(sourcePosition{file: fileName}, "these are concessions or are not sold at a counter, and are left out: %s",
		strings.Join(slices.Compact(fareIDs), ", "))
}
