// Package lockfile reads .terraform.lock.hcl, the dependency lock file of
// Terraform and OpenTofu. It also checks versions against constraints and
// computes the hashes that a lock file records.
//
// It accepts and refuses the same files as Terraform, so a file that parses
// here will not stop an init.
package lockfile

// File is a parsed lock file.
type File struct {
	// Providers is sorted by address. It is empty for a file of only comments.
	Providers []Provider
}

// Provider is the version selected for one provider.
type Provider struct {
	// Address is fully qualified: "registry.terraform.io/hashicorp/aws".
	Address string
	// Version is the selected version: "6.46.0".
	Version string
	// Constraints is what the code asked for when Version was selected, or "".
	// It is normalised, so it may differ as text from the same constraints in
	// the code: use [Allows] instead of comparing.
	Constraints string
	// Hashes are the accepted packages, as the file lists them. There may be none.
	Hashes []Hash
	// Line is where the provider block starts, counted from 1.
	Line int
}
