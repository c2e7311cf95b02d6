package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
	"github.com/tfstrata/tfstrata/internal/report"
)

const toComment = "--publish comment"

func (j *ciJob) push(commit string) *ciJob {
	return j.set(j.PullRequestEnv()...).set("GITHUB_SHA="+commit, "CI_COMMIT_SHA="+commit)
}

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		for range 150 {
			j.AddComment(forgetest.Post{Author: "ana", Body: "Looks good."})
		}
		j.Inject("POST "+map[string]string{"GitHub": "/comments", "GitLab": "/notes"}[j.Name], 1, forgetest.LostReply)
		j.push("1").merge(toComment, drifted("prod", "a.one")).exits(2).complains("posted the comment: "+j.URL, "151")
		j.wrote("comment 151")
		j.Comments[0].Body = j.Comments[150].Body // a stranger's copy
		j.push("2").merge(toComment, changed(drifted("prod", "a.one"), func(s *report.Stack) {
			s.Findings[0].History, s.Run = &report.Age{Status: report.Ongoing}, &report.Run{Attempts: 2}
		})).exits(2).complains("the comment is up to date")
		j.wrote()
		j.push("3").merge(toComment, changed(drifted("prod"), func(s *report.Stack) { s.Errors = []string{"bucket acme-private is gone"} })).exits(1)
		wantHolds(t, j.Comments[150].Body, "INCOMPLETE", "see the job's log", "[this run]("+j.URL)
		wantLacks(t, j.Comments[150].Body, "acme-private")
		j.push("4").merge(toComment, drifted("prod")).exits(0)
		wantHolds(t, j.Comments[150].Body, "OK")
		j.wrote("edit comment 151", "edit comment 151")
	})
}

func TestJobsLeaveEachOthersCommentsAlone(t *testing.T) {
	onEachForge(t, func(_ *testing.T, j *ciJob) {
		jobs := func(commit string, more ...*report.Stack) {
			found := "a.in_" + commit
			j.push(commit).merge(toComment, append(more, drifted("a", found), drifted("b", found))...)
			j.merge(toComment, drifted("a", found))
			j.merge(toComment, drifted("c", found))
			j.merge(toComment, changed(drifted("c", found), func(s *report.Stack) { s.Workspace = "eu" }))
			j.merge(toComment+" --publish-key tofu", drifted("c", found))
			j.mergeReport(toComment, &report.Report{Command: "check", Stacks: []*report.Stack{drifted("c", found)}})
		}
		jobs("1")
		j.wrote("comment 1", "comment 2", "comment 3", "comment 4", "comment 5", "comment 6")
		jobs("2", drifted("added"))
		j.wrote("edit comment 1", "edit comment 2", "edit comment 3", "edit comment 4", "edit comment 5", "edit comment 6")
	})
}

func TestEachShardHasItsComment(t *testing.T) {
	j, root := onGitHub(t), checkout(t, "", "envs/a", "envs/b", "envs/c", "envs/d", "envs/e", "envs/f", "envs/g", "envs/h", "envs/i", "envs/j")
	shard := func(commit, part string) {
		j.push(commit).run("state", root, "-R", "--shard", part, "--publish", "comment").exits(0)
	}
	for _, commit := range []string{"1", "2"} {
		shard(commit, "1/2")
		shard(commit, "2/2")
	}
	// A shard goes by the stacks' names, which hold the temporary folder, so one may be empty.
	wantEqual(t, "writes", len(j.Writes()), len(j.Comments))
	all := ""
	for _, comment := range j.Comments {
		all += comment.Body
	}
	wantHolds(t, all, "envs/a", "envs/b", "envs/e", "envs/j")
	wantLacks(t, all, root)
}

func TestThePullRequestComesFromTheEvent(t *testing.T) {
	j := onGitHub(t)
	event := func(text string) *ciJob {
		dir := folderOf(t, map[string]string{"event.json": fmt.Sprintf(text, forgetest.PullRequest)})
		return j.set("GITHUB_REF=refs/heads/main", "GITHUB_EVENT_PATH="+filepath.Join(dir, "event.json"))
	}
	for _, text := range []string{`{"pull_request":{"number":%d}}`, `{"issue":{"number":%d,"pull_request":{}}}`, `{"workflow_run":{"pull_requests":[{"number":%d}]}}`} {
		event(text).merge(toComment, drifted("prod")).exits(0)
	}
	j.wrote("comment 1")
	event(`{"issue":{"number":%d}}`).merge(toComment, drifted("prod")).exits(1).complains("not on a pull request")
	event(`{"number":%d`).merge(toComment, drifted("prod")).exits(1).complains("GITHUB_EVENT_PATH cannot be read")

	j.ReadOnly = true
	event(`{"pull_request":{"number":%d,"head":{"repo":{"full_name":"acme/infra"}}}}`).merge(toComment, drifted("prod", "a.one")).exits(1).complains("pull-requests: write")
	event(`{"pull_request":{"number":%d,"head":{"repo":{"full_name":"guest/infra"}}}}`).merge(toComment, drifted("prod", "a.one")).
		exits(1).complains("from a fork gets a token that can only read").shows("a.one")
}
