package evidence

// Backend is the store whose versions a [History] holds, and what it takes to restore one.
type Backend struct {
	URL string
	// LeftOut counts the versions that are older than the entries.
	LeftOut int
	// Disk has what the store says of the lock and the digest.
	Disk Disk
	// Dir is the stack's folder, or "" where just the URL is known. Run then has no Program.
	Dir  string
	Unit bool
	Run  Invocation
	// Upload is the words of a command that stores [UploadFile] as the state without Terraform, or nil.
	Upload []string
	// DropDigest is those of one that deletes the digest which the store records, or nil.
	DropDigest []string
}

// UploadFile stands for a file in [Backend.Upload].
const UploadFile = "FILE"

// Version is what a store says of an [Entry].
type Version struct {
	// ID is "" where it has none, and URL where no target can name it.
	ID, URL string
	// Writer is "" where the store does not say. Operation is that of the lock by which they are known, if any.
	Writer, Operation string
	// WriterInDoubt is set where it was written in the second in which that lock began or ended, and not alone.
	WriterInDoubt bool
	Content       Content
	// Why explains a version that is Damaged or Unread.
	Why string
	// Repeats is the id of an earlier version with the very same bytes.
	Repeats string
}

// Content says what a version holds.
type Content string

// The kinds of content. Of an Encrypted state, only serial and lineage are known.
const (
	Readable  Content = ""
	Encrypted Content = "encrypted"
	Deleted   Content = "deleted"
	Empty     Content = "empty"
	Damaged   Content = "damaged"
	Unread    Content = "unread"
)
