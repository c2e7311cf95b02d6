package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

// addChoice defines such a flag, with the default that value holds.
func addChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	c := choice[T]{value, allowed}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.words(), ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return "word" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, T(word)) {
		return fmt.Errorf("use one of %s", strings.Join(c.words(), ", "))
	}
	*c.value = T(word)
	return nil
}
