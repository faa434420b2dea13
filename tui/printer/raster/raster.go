// Package raster draws a line of text as a bitmap, for the characters that a printer has no glyph for.
//
// The font is GNU Unifont, unmodified, under the SIL Open Font License in OFL.txt. It covers the Basic Multilingual
// Plane, and its glyphs are one or two columns wide like a receipt printer's own. It is decompressed on first use.
package raster

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"image"
	"io"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// The geometry of a line, in dots. It is that of an ESC/POS printer's font A, with the default line spacing.
const (
	ColumnWidth = 12
	glyphHeight = 24
	baseline    = 21
	lineGap     = 6
)

// minCoverage is the least alpha of a black dot. The font's pixels are 1.5 dots wide, and a
// threshold below one half makes every stroke 2 dots wide, whichever dots it falls on.
const minCoverage = 0x60

const replacementCharacter = '?'

//go:embed unifont-15.0.01.otf.gz
var compressedFont []byte

// FontLicense is the copyright notice and the license that must accompany the font.
//
//go:embed OFL.txt
var FontLicense string

var (
	faceMu sync.Mutex // A font.Face is not safe for concurrent use.
	// getFace panics only if the embedded file is corrupt.
	getFace = sync.OnceValue(func() font.Face {
		face, err := loadFace()
		if err != nil {
			panic(fmt.Sprintf("load the embedded font: %v", err))
		}
		return face
	})
)

func loadFace() (font.Face, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressedFont))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	parsed, err := opentype.Parse(data)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: glyphHeight, DPI: 72})
}

// Bitmap is rows of dots, from the top. The most significant bit of a byte is its leftmost dot, and 1 is black.
type Bitmap struct {
	BytesPerRow int
	Data        []byte
}

// RowCount returns the height in dots.
func (b Bitmap) RowCount() int { return len(b.Data) / b.BytesPerRow }

// MeasureRune returns how many columns r takes. A combining mark takes none.
func MeasureRune(r rune) int {
	faceMu.Lock()
	defer faceMu.Unlock()
	_, columnCount := findGlyph(r)
	return columnCount
}

// findGlyph returns the character to draw for r, and its width in columns. The caller holds faceMu.
func findGlyph(r rune) (drawn rune, columnCount int) {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector) { // The font draws their names in a box.
		return ' ', 0
	}
	advance, hasGlyph := getFace().GlyphAdvance(r)
	if !hasGlyph {
		return replacementCharacter, 1
	}
	return r, advance.Round() / ColumnWidth
}

// DrawLine draws text, which is in visual order, on a line of columnCount columns. Large text has double height.
func DrawLine(text string, columnCount int, isLarge bool) Bitmap {
	canvas := drawGlyphs(text, columnCount)
	bitmap := Bitmap{BytesPerRow: (canvas.Rect.Dx() + 7) / 8}
	for y := range glyphHeight {
		row := make([]byte, bitmap.BytesPerRow)
		for x := range canvas.Rect.Dx() {
			if canvas.AlphaAt(x, y).A >= minCoverage {
				row[x/8] |= 0x80 >> (x % 8)
			}
		}
		bitmap.Data = append(bitmap.Data, row...)
		if isLarge {
			bitmap.Data = append(bitmap.Data, row...)
		}
	}
	bitmap.Data = append(bitmap.Data, make([]byte, lineGap*bitmap.BytesPerRow)...)
	return bitmap
}

func drawGlyphs(text string, columnCount int) *image.Alpha {
	faceMu.Lock()
	defer faceMu.Unlock()
	canvas := image.NewAlpha(image.Rect(0, 0, columnCount*ColumnWidth, glyphHeight))
	drawer := font.Drawer{Dst: canvas, Src: image.Opaque, Face: getFace()}
	column := 0
	for _, r := range text {
		drawn, width := findGlyph(r)
		drawer.Dot = fixed.P(column*ColumnWidth, baseline)
		drawer.DrawString(string(drawn))
		column += width
	}
	return canvas
}
