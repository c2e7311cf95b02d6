// Package addr holds the addresses of modules, resources, instances and
// attributes.
//
// What is written in the code and what exists in state are different things
// with different types: a [Resource] in a [Module] is one block, and it stands
// for any number of an [Instance] in a [ModuleInstance]. All four are
// comparable, so they serve as map keys, and print as Terraform prints them.
package addr
