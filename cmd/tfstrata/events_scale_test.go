package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/cmd/cli"
)

// writeHaystack writes a trail in which ann opens port 22 once. All other records are newer, and
// none of them can be the cause. Now and then it calls pause.
func writeHaystack(w io.Writer, seed uint64, records int, pause func()) error {
	const authorize = "ec2:AuthorizeSecurityGroupIngress"
	random, open := rand.New(rand.NewPCG(seed, 0)), portRule(inlineGroup, 22, "0.0.0.0/0")
	decoys := []trailCall{
		by("longer", authorize, portRule(inlineGroup+"0", 22, "0.0.0.0/0")), by("shorter", authorize, portRule(inlineGroup[:len(inlineGroup)-1], 22, "0.0.0.0/0")),
		by("reader", "ec2:DescribeSecurityGroups", open), {who: "reader", call: "ec2:DescribeSecurityGroupRules", request: open, more: `"readOnly":true,`},
		{who: "denied", call: authorize, request: open, more: `"errorCode":"Client.UnauthorizedOperation",`}, by("dry", authorize, `{"dryRun":true,`+open[1:]),
	}
	// These name the group, so they are decoded and ranked.
	near := []trailCall{
		by("port", authorize, portRule(inlineGroup, 2222, "0.0.0.0/0")), by("egress", "ec2:AuthorizeSecurityGroupEgress", open), by("namesake", "iam:UpdateGroup", `{"groupName":"inline"}`),
		{who: "account", call: authorize, request: open, account: "210987654321"}, {who: "late", call: authorize, request: open, age: -5000},
	}
	pool := make([]string, 4000)
	for i := range pool {
		call := by("other", authorize, portRule(fmt.Sprintf("sg-%017x", random.Uint64()), 22, "0.0.0.0/0"))
		if i%20 == 0 {
			call = near[random.IntN(len(near))]
		} else if i%2 == 0 {
			call = decoys[random.IntN(len(decoys))]
		}
		call.age += random.IntN(1000)
		pool[i] = call.String()
	}
	out, needle := bufio.NewWriterSize(w, 64<<10), random.IntN(records)
	fmt.Fprint(out, `{"Records":[`)
	for i := range records {
		if i == needle {
			fmt.Fprint(out, trailCall{who: "ann", call: authorize, request: open, age: 1440}.String()+",")
		}
		if i%(records/5) == 0 {
			pause()
		}
		record := pool[random.IntN(len(pool))]
		fmt.Fprintf(out, `{"eventID":"%d",%s`, i, record[1:])
		if i < records-1 {
			fmt.Fprint(out, ",")
		}
	}
	fmt.Fprint(out, "]}")
	return out.Flush()
}

func isRaceBuild() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// It does not run in parallel, as it measures the heap of the process.
func TestTheRightEventComesFirstAmongAMillion(t *testing.T) {
	records := 1_000_000
	if testing.Short() || isRaceBuild() {
		records = 50_000
	}
	var heaps []int64
	measure := func() {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, int64(stats.HeapAlloc))
	}
	log, w := io.Pipe()
	defer log.Close()
	go func() { w.CloseWithError(writeHaystack(w, 17, records, measure)) }()
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), awsWithEvents("-"), cli.Streams{In: log, Out: &stdout, Err: &stderr, Env: []string{}})
	s := outcome{t, code, stdout.String(), stderr.String()}.exits(2).stack()
	wantEqual(t, "events", whoAndMatch(entriesAt(s, "aws_security_group.inline", "ingress")[0]), []string{"ann value", "port attribute", "port attribute"})
	wantEqual(t, "records", s.EventSearch.Logs[0].Records, records+1)
	// The first measure may be from before the search began.
	if growth := slices.Max(heaps[1:]) - heaps[1]; growth > 2<<20 {
		t.Errorf("the heap grew by %d bytes while the log was read: %v", growth, heaps)
	}
}

func BenchmarkEvents(b *testing.B) {
	const records = 200_000
	var log bytes.Buffer
	succeed(b, writeHaystack(&log, 17, records, func() {}))
	args := awsWithEvents(savedAs(b, "trail.json", log.String()))
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		offline(b, args...).exits(2)
	}
	b.ReportMetric(float64(records*b.N)/b.Elapsed().Seconds(), "records/s")
}
