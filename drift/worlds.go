package drift

import (
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// maxTrials bounds the work on worlds with one shift, each of which evaluates the code anew.
// It counts the objects that they read, and a share for the locals and variables.
const (
	maxTrials     = 200_000
	costOfOneMore = 100
)

// world is the code, evaluated on the supposition that the objects have certain attributes.
type world struct {
	Supposition
	instances map[addr.Resource]map[addr.Instance]bool
}

// worlds makes each world when it is first asked for.
type worlds struct {
	code          *Code
	objects       map[addr.Instance]*object
	before, after *world
	trials        map[*shift]*world
	spent         int
}

func newWorlds(code *Code, objects []*object) *worlds {
	w := &worlds{code: code, objects: make(map[addr.Instance]*object, len(objects)), trials: map[*shift]*world{}}
	for _, o := range objects {
		if o.deposed == "" {
			w.objects[o.address] = o
		}
	}
	return w
}

func (w *worlds) suppose(attributesOf func(*object) map[string]any) *world {
	made := &world{instances: map[addr.Resource]map[addr.Instance]bool{}}
	if w.code != nil && w.code.Suppose != nil {
		made.Supposition = w.code.Suppose(func(instance addr.Instance) map[string]any {
			if o := w.objects[instance]; o != nil {
				return attributesOf(o)
			}
			return nil
		})
	}
	return made
}

// recorded is the world of the last apply.
func (w *worlds) recorded() *world {
	if w.before == nil {
		w.before = w.suppose(func(o *object) map[string]any { return o.recorded })
	}
	return w.before
}

// upcoming is the world of the plan.
func (w *worlds) upcoming() *world {
	if w.after == nil {
		w.after = w.suppose(withUnknowns)
	}
	return w.after
}

// with is the recorded world but for one shift, or nil once too many have been tried.
// A shift that state has absorbed is taken back.
func (w *worlds) with(s *shift) *world {
	if w.trials[s] != nil || w.spent > maxTrials {
		return w.trials[s]
	}
	w.spent += costOfOneMore
	w.trials[s] = w.suppose(func(o *object) map[string]any {
		w.spent++
		if o != s.of {
			return o.recorded
		}
		replacement := upcomingAt(o, s.Path)
		if s.absorbed != nil {
			replacement = s.Before
		}
		shifted, _ := value.With(o.recorded, s.Path, replacement).(map[string]any)
		return shifted
	})
	return w.trials[s]
}

func upcomingAt(o *object, path addr.Path) any {
	if _, unknown := o.upcoming(); len(path) > 0 && value.Flagged(unknown, path) {
		return KnownAfterApply{}
	}
	return value.Get(withUnknowns(o), path)
}

// withUnknowns returns an object's upcoming attributes, with a stand-in for each that is not yet known.
func withUnknowns(o *object) map[string]any {
	attributes, unknown := o.upcoming()
	filled := value.Edit(attributes)
	value.Leaves(unknown, func(path addr.Path, flag any) {
		if flag == true {
			filled.Set(path, KnownAfterApply{})
		}
	})
	attributes, _ = filled.Value.(map[string]any)
	return attributes
}

var notEvaluated = Value{Unknown: "the code cannot be evaluated"}

func (w *world) value(instance addr.Instance, path addr.Path, like any) Value {
	if w.Value == nil {
		return notEvaluated
	}
	return w.Value(instance, path, like)
}

// makes says whether the code has an instance.
func (w *world) makes(instance addr.Instance) Value {
	made, asked := w.instances[instance.Resource()]
	if !asked && w.Instances != nil {
		if list, known := w.Instances(instance.Resource()); known {
			made = make(map[addr.Instance]bool, len(list))
			for _, each := range list {
				made[each] = true
			}
		}
		w.instances[instance.Resource()] = made
	}
	if made == nil {
		return notEvaluated
	}
	return Value{JSON: made[instance]}
}
