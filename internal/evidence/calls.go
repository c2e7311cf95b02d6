package evidence

import "time"

// Cloud is the maker of an audit log, as people write it.
type Cloud string

// The clouds whose logs can be read.
const (
	AWS   Cloud = "AWS"
	GCP   Cloud = "GCP"
	Azure Cloud = "Azure"
)

// Scope is where a call was made, or where an object lies. What is not known is "".
type Scope struct {
	Cloud Cloud
	// Account and Region are set for AWS alone.
	Account, Region string
}

// ViaTerraform is the [Call.Via] of a call by a provider, under Terraform or OpenTofu.
const ViaTerraform = "terraform"

// Call is a write that an audit log records, and that did not fail.
type Call struct {
	Scope
	// ID is the same for every copy of the call. It may be "".
	ID   string
	Time time.Time
	// Source is an IP address or the name of a service, and Via the kind of client.
	Actor, Action, Source, Via string
	// Service is the first label of the API's host, such as ec2 or compute.
	Service string
	// Project is that of a call to GCP.
	Project string
	// Resources are those that the record names apart from the request. Most of CloudTrail's have none.
	Resources []string
	// Request is the JSON of the parameters, or empty. It may hold secrets, and is never printed.
	Request []byte
}

// AuditLog says how much of one source of calls was read.
type AuditLog struct {
	// Source is as the user gave it. Region is set where the service was asked.
	Source, Region string
	// Records counts reads and failed calls too. OtherFiles counts the files of a folder that are no audit logs.
	Records, OtherFiles int
	// From and To are the period that was searched. They are zero where there is none.
	From, To time.Time
	// More is set where the source has further records, which were not fetched.
	More bool
	// Err says why it was not read to its end.
	Err error
}

// Lookup is a region in which to ask CloudTrail.
type Lookup struct {
	// Region is "" for that of the credentials.
	Region string
	// Until is the time of the newest plan, or zero.
	Until time.Time
}
