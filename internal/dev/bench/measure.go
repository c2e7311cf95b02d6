package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

type bench struct {
	dir, tfstrata string
	env           []string
	runs          int
	// calls, if set, counts those that an emulator has answered.
	calls *atomic.Int64
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) has(name string) bool {
	_, err := os.Stat(b.path(name))
	return err == nil
}

func (b *bench) write(name, content string) {
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	check(os.WriteFile(b.path(name), []byte(content), 0o644))
}

// cost is what a command took.
type cost struct {
	seconds, mebibytes float64
	calls              int64
}

// once runs a shell command in a folder of the inputs, and discards its output.
// Exit 2 means findings.
func (b *bench) once(dir, command string) cost {
	var stderr strings.Builder
	cmd := exec.Command("sh", "-c", strings.ReplaceAll(command, "tfstrata ", `"$0" `), b.tfstrata)
	cmd.Dir, cmd.Env, cmd.Stderr = b.path(dir), b.env, &stderr
	calls := cmp.Or(b.calls, new(atomic.Int64))
	calls.Store(0)
	started := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 2 {
		log.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return cost{time.Since(started).Seconds(), peakMebibytes(cmd.ProcessState), calls.Load()}
}

// compare measures commands in turn, so that a change in the machine's load
// falls on all alike.
func (b *bench) compare(dir string, commands ...string) []cost {
	samples := make([][]cost, len(commands))
	for range b.runs {
		for i, command := range commands {
			samples[i] = append(samples[i], b.once(dir, command))
		}
	}
	medians := make([]cost, len(commands))
	for i, costs := range samples {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
		medians[i] = costs[len(costs)/2]
	}
	return medians
}

// against prints a table of commands, with how many times faster each is than the first.
func (b *bench) against(title, dir string, commands ...string) {
	fmt.Printf("\n%s\n\n| Command | Wall | Peak memory | Speed |\n|---|---|---|---|\n", title)
	costs := b.compare(dir, commands...)
	for i, c := range costs {
		fmt.Printf("| %s | %.2f s | %.0f MiB | %.2f× |\n", cell(commands[i]), c.seconds, c.mebibytes, costs[0].seconds/c.seconds)
	}
}

// stage is a folder of the inputs, and the number of things in it.
type stage struct {
	dir  string
	size int
}

// growth prints a table of commands, with how many times longer each takes on the larger input.
func (b *bench) growth(things string, small, large stage, commands ...string) {
	fmt.Printf("\nFrom %[1]s to %[2]s %[3]s\n\n| Command | %[1]s | %[2]s | Peak memory | Growth |\n|---|---|---|---|---|\n", grouped(small.size), grouped(large.size), things)
	from, to := b.compare(small.dir, commands...), b.compare(large.dir, commands...)
	for i, command := range commands {
		fmt.Printf("| %s | %.2f s | %.2f s | %.0f MiB | %.1f× |\n", cell(command), from[i].seconds, to[i].seconds, to[i].mebibytes, to[i].seconds/from[i].seconds)
	}
}

func cell(command string) string { return "`" + strings.ReplaceAll(command, "|", `\|`) + "`" }

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func (b *bench) megabytes(name string) float64 {
	info, err := os.Stat(b.path(name))
	check(err)
	return float64(info.Size()) / 1e6
}
