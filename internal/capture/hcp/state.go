package hcp

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// StateVersion is one write to a workspace's state.
type StateVersion struct {
	ID, Workspace string
	CreatedAt     time.Time
	// Writer is a user, a run, both, or "".
	Writer string

	status, download string
}

// WasWritten reports false for one whose upload is under way or was given up.
func (v StateVersion) WasWritten() bool { return v.status != "pending" && v.status != "discarded" }

// HasContent reports whether there is anything to download.
func (v StateVersion) HasContent() bool { return v.download != "" }

type stateAttributes struct {
	CreatedAt time.Time `json:"created-at"`
	Status    string    `json:"status"`
	Download  string    `json:"hosted-state-download-url"`
}

func stateVersionOf(r resource[stateAttributes]) StateVersion {
	return StateVersion{
		ID: r.ID, Workspace: r.Relationships.Workspace.Data.ID, CreatedAt: r.Attributes.CreatedAt, status: r.Attributes.Status, download: r.Attributes.Download,
	}
}

// StateVersion returns the current one for the id "".
func (c *Client) StateVersion(ctx context.Context, workspace Workspace, id string) (StateVersion, error) {
	if id == "" {
		found, err := read[stateAttributes](ctx, c, "workspaces", workspace.ID, "current-state-version")
		return stateVersionOf(found), err
	}
	var document struct {
		Data     resource[stateAttributes] `json:"data"`
		Included []resource[actor]         `json:"included"`
	}
	address := c.address("state-versions", id)
	address.RawQuery = "include=created_by,run,run.created_by"
	err := c.decode(ctx, &document, address)
	included := map[string]resource[actor]{}
	for _, r := range document.Included {
		included[r.ID] = r
	}
	version, run := stateVersionOf(document.Data), document.Data.Relationships.Run.Data.ID
	// A run writes as an account of its own, so whoever started it says more.
	user := cmp.Or(included[run].Relationships.CreatedBy.Data.ID, document.Data.Relationships.CreatedBy.Data.ID)
	version.Writer = cmp.Or(included[user].Attributes.Username, user)
	if run != "" {
		version.Writer = strings.TrimPrefix(version.Writer+" in "+run, " in ")
	}
	return version, err
}

// State opens the content of a version.
func (c *Client) State(ctx context.Context, version StateVersion) (io.ReadCloser, error) {
	address, err := c.api.Parse(version.download)
	if err != nil {
		return nil, err
	}
	return c.get(ctx, address)
}

// StatePage is a page of a workspace's versions, the newest first.
type StatePage struct {
	Versions []StateVersion
	// Next is 0 for the last page, and Older counts the versions after this one.
	Next, Older int
}

// StateVersions returns a page, from 1.
func (c *Client) StateVersions(ctx context.Context, organization, workspace string, page int) (StatePage, error) {
	const size = 100
	var document struct {
		Data []resource[stateAttributes] `json:"data"`
		Meta struct {
			Pagination struct {
				Next  int `json:"next-page"`
				Size  int `json:"page-size"`
				Total int `json:"total-count"`
			} `json:"pagination"`
		} `json:"meta"`
	}
	address := c.address("state-versions")
	address.RawQuery = url.Values{
		"filter[organization][name]": {organization}, "filter[workspace][name]": {workspace},
		"page[size]": {strconv.Itoa(size)}, "page[number]": {strconv.Itoa(page)},
	}.Encode()
	err := c.decode(ctx, &document, address)
	var found StatePage
	if paging := document.Meta.Pagination; paging.Next > page {
		found.Next, found.Older = paging.Next, max(paging.Total-page*cmp.Or(paging.Size, len(document.Data)), 1)
	}
	for _, r := range document.Data {
		found.Versions = append(found.Versions, stateVersionOf(r))
	}
	return found, err
}

// actor is a user, a team or a run.
type actor struct {
	Username  string    `json:"username"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created-at"`
}

// LockHolder says as much as can be read of who has locked a workspace. Only a run tells since when.
func (c *Client) LockHolder(ctx context.Context, workspace Workspace) (who string, since time.Time) {
	holder := workspace.lockedBy
	if holder.ID == "" {
		return "", since
	}
	found, _ := read[actor](ctx, c, holder.Type, holder.ID) // its id has to do otherwise
	if holder.Type == "runs" {
		since = found.Attributes.CreatedAt
	}
	return cmp.Or(found.Attributes.Username, found.Attributes.Name, holder.ID), since
}
