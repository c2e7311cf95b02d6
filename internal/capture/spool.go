package capture

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// spool keeps downloads on disk, since a long history does not fit in memory. They are encrypted
// under a key that is only ever in memory, so what a killed run leaves behind holds no secret.
type spool struct {
	dir       string
	cipher    cipher.Block
	removeDir func() error
}

func (s *spool) open(env []string, work *stop.Work) (err error) {
	key := make([]byte, 32)
	rand.Read(key)
	if s.cipher, err = aes.NewCipher(key); err == nil {
		s.dir, err = os.MkdirTemp(childenv.Get(env, "TMPDIR"), "tfstrata-")
	}
	if err == nil {
		s.removeDir = work.Hold(func() error { return os.RemoveAll(s.dir) })
	}
	return spoolError(err)
}

func (s *spool) remove() {
	if s.removeDir != nil {
		_ = s.removeDir() // no one can read what may stay
	}
}

// keep is safe for concurrent use. It takes just enough of what is too large for the reader of state to refuse it.
func (s *spool) keep(content io.Reader) (evidence.Source, error) {
	file, err := os.CreateTemp(s.dir, "")
	if err != nil {
		return nil, spoolError(err)
	}
	nonce := make([]byte, aes.BlockSize)
	rand.Read(nonce)
	buffer := bufio.NewWriterSize(file, 64<<10)
	zipper, _ := gzip.NewWriterLevel(cipher.StreamWriter{S: cipher.NewCTR(s.cipher, nonce), W: buffer}, gzip.BestSpeed) // the level is valid
	_, err = io.Copy(zipper, io.LimitReader(content, input.MaxSize+1))
	if err = cmp.Or(err, zipper.Close(), buffer.Flush(), file.Close()); err != nil {
		return nil, spoolError(err)
	}
	return func(read func(io.Reader) error) error {
		kept, err := os.Open(file.Name())
		if err != nil {
			return spoolError(err)
		}
		defer kept.Close()
		text, err := gzip.NewReader(cipher.StreamReader{S: cipher.NewCTR(s.cipher, nonce), R: kept})
		if err != nil {
			return err
		}
		return read(text)
	}, nil
}

// spoolError gives the system's errors a fix.
func spoolError(err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("the scratch folder cannot be used (%w): point TMPDIR at a folder with room, or read fewer versions with --last", failure.Err)
	}
	return err
}
