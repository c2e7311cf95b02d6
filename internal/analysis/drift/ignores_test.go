package drift

import "testing"

func TestIgnorePartLeavesOutTheRestOfALine(t *testing.T) {
	for _, c := range []struct{ line, entry, want string }{
		{`    ignore_changes = [tags["a]b"], rule[0].port]`, `rule[0].port`, `ignore_changes = [tags["a]b"], rule[0].port]`},
		{`  lifecycle { ignore_changes = all } # CANARY`, `all`, `ignore_changes = all`},
		{`ignore_changes = [size, # CANARY]`, `size`, `ignore_changes = [size,`},
		{`ignore_changes = [size /* CANARY */, tags]`, `tags`, `tags`},
		{`      size, // CANARY`, `size`, `size`},
		{`{"password": "CANARY", "lifecycle": {"ignore_changes": ["size"]}}`, `size`, `size`},
	} {
		if got := ignorePart(c.line, c.entry); got != c.want {
			t.Errorf("%s: got %s, want %s", c.line, got, c.want)
		}
	}
}
