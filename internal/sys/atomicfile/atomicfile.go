// Package atomicfile writes files so that a reader, or a crash, sees either the
// old content or all of the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// stream matches the names of open descriptors. One may lead to a regular file,
// such as a log, which is not this program's to replace.
var stream = regexp.MustCompile(`^/(dev/std(out|err)|(dev|proc/\w+)/fd/\d+)$`)

// Write replaces a file, or the one that a link leads to, and keeps its
// permissions. A new file gets perm. A device, a pipe or an open stream such as
// /dev/stdout is simply written to.
func Write(path string, content []byte, perm fs.FileMode) error {
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() || stream.MatchString(path) {
			return appendTo(path, content)
		}
		perm = info.Mode().Perm()
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	err = errors.Join(err, temp.Chmod(perm), temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error says more
	}
	return err
}

func appendTo(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
