package fleet

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

const maxShards = 10_000

// ParseShard reads I/N. Shard 0 is shard N, so that I may count from 1, as in a
// CI matrix, or from 0, as in a Kubernetes Indexed Job.
func ParseShard(text string) (report.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || count < 1 || count > maxShards || index < 0 || index > count {
		return report.Shard{}, errors.New("write it as I/N, such as 2/4, with I no greater than N")
	}
	if index == 0 {
		index = count
	}
	return report.Shard{Index: index, Count: count}, nil
}

// Split returns a shard's targets, and notes the whole fleet in it. A stack's
// shard depends on its name alone, so it keeps its history as others come and go.
func Split(targets []string, shard *report.Shard) []string {
	var names, own []string
	for _, target := range targets {
		name := filepath.ToSlash(filepath.Clean(target))
		sum := sha256.Sum256([]byte(name))
		if names = append(names, name); int(binary.BigEndian.Uint32(sum[:])%uint32(shard.Count)) == shard.Index-1 {
			own = append(own, target)
		}
	}
	slices.Sort(names)
	sum := sha256.Sum256([]byte(strings.Join(names, "\n")))
	shard.Fleet = hex.EncodeToString(sum[:8])
	return own
}
