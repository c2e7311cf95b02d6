// Package config reads from HCL what plan JSON leaves out: lifecycle rules,
// references, moved, removed and import blocks, and provider configurations,
// each with its position. It also evaluates what needs no provider and no state.
//
// [Load] is the only function that reads files. A [Tree] and an [Evaluator]
// are safe for concurrent use.
//
// The package is no validator. It passes over what it does not know, so that
// newer language features do not stop an audit, and refuses only code whose
// meaning it would otherwise have to guess.
package config
