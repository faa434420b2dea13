package ledger

import (
	"slices"

	"wicket/station"
)

// wordTermPrefix begins the term of one word of a name.
const wordTermPrefix = "word:"

// listSearchTerms returns the distinct values of order_terms.term with the personal data of buyer and tickets.
func listSearchTerms(buyer station.Buyer, tickets []station.Ticket) []string {
	terms := appendNameTerms([]string{formatPhoneTerm(buyer.Phone)}, buyer.Name)
	for i := range tickets {
		terms = appendNameTerms(terms, tickets[i].Name)
	}
	slices.Sort(terms)
	return slices.DeleteFunc(slices.Compact(terms), func(term string) bool { return term == "" })
}

func appendNameTerms(terms []string, name string) []string {
	if name == "" {
		return terms
	}
	for _, word := range station.SplitNameWords(name) {
		terms = append(terms, wordTermPrefix+word)
	}
	return append(terms, formatNameTerm(station.NormalizeName(name)))
}

// listReferenceTerms returns the distinct terms for the references of payments. They are not erased.
func listReferenceTerms(payments []station.Payment) []string {
	var terms []string
	for _, payment := range payments {
		term := formatReferenceTerm(station.NormalizeName(payment.Reference))
		if term != "" && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

func formatReferenceTerm(normalizedReference string) string {
	return formatTerm("reference:", normalizedReference)
}

func formatPhoneTerm(digits string) string { return formatTerm("phone:", digits) }

func formatNameTerm(normalizedName string) string { return formatTerm("name:", normalizedName) }

// formatTerm returns "" for an empty value.
func formatTerm(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}
