package packed

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func machine(n int) []byte {
	return fmt.Appendf(nil, `{"ami":"ami-0123456789abcdef0","arn":"arn:aws:ec2:eu-west-1:123456789012:instance/i-%017x","id":"i-%017[1]x",`+
		`"metadata_options":[{"http_endpoint":"enabled","http_put_response_hop_limit":2,"http_tokens":"required"}],"tenancy":"default"}`, n*7919)
}

func TestEachTextComesBack(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var p Packer
	var texts [][]byte
	var kept []Text
	for i := range 3000 {
		text := machine(i)
		if i%100 == 7 {
			text = make([]byte, []int{0, 1, 15, 100, 3 * sampleSize}[i/100%5])
			_, _ = random.Read(text)
		}
		texts, kept = append(texts, text), append(kept, p.Pack(fmt.Sprint(i%3), text))
	}
	var buffer []byte
	for _, i := range rand.New(random).Perm(len(kept)) {
		if buffer = kept[i].Unpack(buffer); !bytes.Equal(buffer, texts[i]) || kept[i].IsZero() != (len(texts[i]) == 0) {
			t.Fatalf("text %d came back as %q, want %q", i, buffer, texts[i])
		}
	}
}

func TestLikeTextsTakeLittleRoom(t *testing.T) {
	var p Packer
	given, taken := 0, 0
	for i := range 10_000 {
		given, taken = given+len(machine(i)), taken+len(p.Pack("aws_instance", machine(i)).data)
	}
	if taken > given/4 {
		t.Errorf("%d bytes take %d", given, taken)
	}
}
