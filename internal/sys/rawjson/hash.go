package rawjson

import "hash/maphash"

// seed is random, so that nobody can make two values collide on purpose.
var seed = maphash.MakeSeed()

// Hash is the same for values that differ only in white space, escapes and the
// order of members. It holds only within one process.
func Hash(value []byte) uint64 {
	sum, _ := hashNext(skipFiller(value))
	return sum
}

func hashNext(text []byte) (sum uint64, rest []byte) {
	switch {
	case len(text) == 0:
		return 0, nil
	case text[0] == '{' || text[0] == '[':
		return hashContainer(text[0], skipFiller(text[1:]))
	case text[0] == '"':
		end := stringEnd(text)
		return ^maphash.Bytes(seed, Text(text[:end])), skipFiller(text[end:])
	}
	end := max(valueEnd(text), 1)
	return maphash.Bytes(seed, text[:end]), skipFiller(text[end:])
}

// hashContainer adds up a hash of each value with its name or index.
func hashContainer(open byte, text []byte) (sum uint64, rest []byte) {
	for index := uint64(0); len(text) > 0 && !isEnd(text[0]); index++ {
		entry := [2]uint64{index}
		if open == '{' {
			entry[0], text = hashNext(text)
		}
		entry[1], text = hashNext(text)
		sum += maphash.Comparable(seed, entry)
	}
	return maphash.Comparable(seed, [2]uint64{sum, uint64(open)}), skipFiller(text[min(len(text), 1):])
}
