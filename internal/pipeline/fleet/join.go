package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/report"
)

const notCompared = "whether a stack of another report manages the same objects: audit them in one run, or with --shard"

// Join joins reports, which are given with their names. What is missing or
// repeated becomes an error of the result, beside all that is there. It also returns
// the reports that were taken in.
func Join(reports []*report.Report, names []string) (merged *report.Report, joined []*report.Report) {
	merged = &report.Report{Command: reports[0].Command, Tool: reports[0].Tool, Stacks: []*report.Stack{}}
	fail := func(format string, args ...any) { merged.Errors = append(merged.Errors, fmt.Sprintf(format, args...)) }
	shards := map[int]string{}
	stacks := map[[2]string]string{}
	var first *report.Shard
	for i, r := range reports {
		first = cmp.Or(first, r.Shard)
		if r.Shard != nil {
			if earlier := shards[r.Shard.Index]; earlier != "" && r.Shard.Count == first.Count {
				fail("shard %d/%d is repeated, in %s and %s: give each once", r.Shard.Index, r.Shard.Count, earlier, names[i])
				continue
			}
			shards[r.Shard.Index] = names[i]
			if r.Shard.Count != first.Count || r.Shard.Fleet != first.Fleet {
				fail("%s is a shard of another fleet or split: run all shards with the same N, targets and code", names[i])
			}
		}
		if r.Command != merged.Command {
			fail("%s is a report of %s, not of %s: merge the reports of one command", names[i], r.Command, merged.Command)
			continue
		}
		for _, stack := range r.Stacks {
			key := [2]string{stack.Name, stack.Workspace}
			if earlier := stacks[key]; earlier != "" {
				fail("the stack %s is repeated, in %s and %s: give each once", stack.Title(), earlier, names[i])
				continue
			}
			stacks[key], merged.Stacks = names[i], append(merged.Stacks, stack)
			if len(reports) > 1 && r.Command == "audit" && r.Shard == nil && !slices.Contains(stack.NotChecked, notCompared) {
				stack.NotChecked = append(stack.NotChecked, notCompared)
			}
		}
		merged.Errors = append(merged.Errors, r.Errors...)
		merged.Skipped = append(merged.Skipped, r.Skipped...)
		joined = append(joined, r)
	}
	if missing := missingShards(first, shards); len(missing) > 0 {
		fail("%s of %d missing (%s), so its stacks were not checked: add the report of each", report.Count(len(missing), "shard"), first.Count, report.List(missing, 10))
	}
	return merged, joined
}

func missingShards(shard *report.Shard, present map[int]string) (missing []string) {
	for i := 1; shard != nil && i <= min(shard.Count, maxShards); i++ {
		if present[i] == "" {
			missing = append(missing, strconv.Itoa(i)+"/"+strconv.Itoa(shard.Count))
		}
	}
	return missing
}
