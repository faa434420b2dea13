package tabular

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"wicket/station"
)

// CreateFile is CreateFileWithMode with mode 0600, because documents contain passengers' names.
func CreateFile(path string, write func(io.Writer) error) error {
	return CreateFileWithMode(path, 0o600, write)
}

// CreateFileWithMode creates path, which must not exist, and calls write with it.
// On an error it removes the file, so that no partial output remains.
func CreateFileWithMode(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return station.Errorf(station.CodeInvalid, "%s exists already; choose another name, or remove it", path)
	}
	if err != nil {
		return fmt.Errorf("create output file: %w", err)
	}
	err = write(file)
	closeErr := file.Close()
	if err == nil {
		err = station.WrapError("close output file", closeErr)
	}
	if err != nil {
		_ = os.Remove(path) // The first error is the more useful one.
	}
	return err
}
