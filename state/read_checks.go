package state

// readChecks reads the check_results of raw state or the checks of Shown
// state. Both list blocks, each with its instances. Failure messages are left
// behind, as they may quote values.
func (r *reader) readChecks() {
	for range r.Elements() {
		r.state.Checks = append(r.state.Checks, r.readCheck()...)
	}
}

// readCheck returns the instances of a check, or itself if it has none.
func (r *reader) readCheck() []Check {
	var check Check
	var instances []Check
	for name := range r.Members() {
		switch string(name) {
		case "config_addr", "object_addr":
			check.Address = string(r.Text())
		case "address":
			for range r.Member("to_display") {
				check.Address = string(r.Text())
			}
		case "status":
			check.Status = string(r.Text())
		case "objects", "instances":
			for range r.Elements() {
				instances = append(instances, r.readCheck()...)
			}
		default:
			r.Skip()
		}
	}
	if len(instances) > 0 || r.Err() != nil {
		return instances
	}
	return []Check{check}
}
