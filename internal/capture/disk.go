package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// isFile passes over pipes as well, which could be read for ever.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// KindOfFile tells what a file holds. It leaves a pipe unread, and any fault to
// the file's reader.
func KindOfFile(path string) input.Kind {
	if store.IsURL(path) {
		return input.State
	}
	if path == "-" || !isFile(path) {
		return input.Unknown
	}
	file, err := os.Open(path)
	if err != nil {
		return input.Unknown
	}
	defer file.Close()
	kind, _, _ := input.Sniff(file)
	return kind
}

// unwritten reports whether two looks at a file show no write in between.
func unwritten(was, is fs.FileInfo) bool {
	return is.Size() == was.Size() && is.ModTime().Equal(was.ModTime())
}

// unreadable puts a file's name before an error, and gives the system's errors a fix.
func unreadable(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w: check the path and its permissions", name, pathError.Err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
