package i18n

import (
	"cmp"

	"wicket/station"
)

// FormatItem returns the name of a fare type, an extra or a payment method. Without a name in l, a built-in
// item has its translation, and any other its English name or its ID.
func (l Language) FormatItem(item station.Item[string]) string {
	if l != Chinese {
		return cmp.Or(item.Names.English, item.ID)
	}
	return cmp.Or(item.Names.Chinese, getChineseTexts()[item.ID], item.Names.English, item.ID)
}
