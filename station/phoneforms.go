package station

import (
	"slices"
	"strings"
)

// minNationalDigits is the fewest digits of a phone number without its country code and its trunk prefix.
const minNationalDigits = 7

// countryCodes are the calling codes of ITU-T E.164. None is a prefix of another.
var countryCodes = strings.Fields(`1 7 20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58
	60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98 211 212 213 216 218 220 221 222 223 224 225 226 227 228 229
	230 231 232 233 234 235 236 237 238 239 240 241 242 243 244 245 246 247 248 249 250 251 252 253 254 255 256 257
	258 260 261 262 263 264 265 266 267 268 269 290 291 297 298 299 350 351 352 353 354 355 356 357 358 359 370 371 372
	373 374 375 376 377 378 380 381 382 383 385 386 387 389 420 421 423 500 501 502 503 504 505 506 507 508 509 590 591
	592 593 594 595 596 597 598 599 670 672 673 674 675 676 677 678 679 680 681 682 683 685 686 687 688 689 690 691 692
	850 852 853 855 856 880 886 960 961 962 963 964 965 966 967 968 970 971 972 973 974 975 976 977 992 993 994 995
	996 998`)

// ListPhoneForms returns the digits of a phone number as they could have been stored: with any country code, with
// none, and with or without the prefixes 0 and 00.
func ListPhoneForms(digits string) []string {
	significant := strings.TrimLeft(digits, "0")
	forms := []string{digits}
	if len(significant) < minNationalDigits {
		return forms
	}
	forms = append(forms, significant, "0"+significant, "00"+significant)
	for _, code := range countryCodes {
		forms = append(forms, code+significant, "00"+code+significant)
		national, hasCode := strings.CutPrefix(significant, code)
		national = strings.TrimLeft(national, "0")
		if hasCode && len(national) >= minNationalDigits {
			forms = append(forms, national, "0"+national, code+national, code+"0"+national)
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}
