package report

// Lock describes a dependency lock file.
type Lock struct {
	// File is "" where there is none, and the stack needs none.
	File      string     `json:"file"`
	Providers []Provider `json:"providers"`
}

// Provider is one locked provider.
type Provider struct {
	Address     string   `json:"address"`
	Version     string   `json:"version"`
	Constraints string   `json:"constraints"`
	Hashes      []string `json:"hashes"`
	// Schemes counts the hashes by scheme, such as h1 and zh.
	Schemes map[string]int `json:"hash_schemes"`
	// Resources are those in state that use it. It is absent with no state.
	Resources []string `json:"resources,omitzero"`
	Line      int      `json:"line"`
	// Verification sums up the Packages. It is absent where it was not asked for.
	Verification Verification `json:"verification,omitempty"`
	Packages     []Package    `json:"packages,omitempty"`
}

// Package is one copy of a provider on disk.
type Package struct {
	// Origin is "installed", "mirror", or "private-init", which has no Path.
	Origin   string `json:"origin"`
	Platform string `json:"platform"`
	Path     string `json:"path,omitempty"`
	// Hashes are the recomputed ones.
	Hashes       []string     `json:"hashes,omitempty"`
	Verification Verification `json:"verification"`
}

// Verification says whether a package matches the lock file.
type Verification string

// The outcomes of a verification.
const (
	Verified      Verification = "verified"
	Mismatch      Verification = "mismatch"
	NotInstalled  Verification = "not-installed"
	NotVerifiable Verification = "not-verifiable"
)

// Requirement is what one module's code asks of a provider's version.
type Requirement struct {
	// Provider has a host only where the code names one.
	Provider string `json:"provider"`
	// Constraints is "" where no module has any.
	Constraints string `json:"constraints"`
	Position
}
