package fleet

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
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

// InShard reports whether a stack belongs to a shard. That depends on its name
// alone, so it keeps its history as others come and go.
func InShard(name string, shard *report.Shard) bool {
	sum := sha256.Sum256([]byte(name))
	return int(binary.BigEndian.Uint32(sum[:])%uint32(shard.Count)) == shard.Index-1
}

// Digest stands for the names of a whole fleet, by which merge knows that shards belong together.
func Digest(names []string) string {
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(names)), "\n")))
	return hex.EncodeToString(sum[:8])
}
