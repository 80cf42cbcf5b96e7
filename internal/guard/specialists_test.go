package guard

import "testing"

func (w world) withDisabledSpecialists() Place {
	w.write("client/SCHEMA.md", deniedFence)
	w.write("client/agents-disabled.json", `{"disabled": ["site-planner.md", "a-b.md", "gone.md", "../x.md", "writer"]}`)
	w.write("client/specialists/agents-disabled/site-planner.md", "---\nname: Architect\n---\n")
	w.write("client/specialists/agents/a_b.md", "")
	w.write("client/specialists/agents/gone.md", "a copy that came back")
	w.write("client/specialists/agents/writer.md", "")
	return w.in("client")
}

func TestADisabledSpecialistGetsNoWork(t *testing.T) {
	w := newWorld(t)
	place := w.withDisabledSpecialists()
	for name, want := range (cases{
		"specialists:site-planner": DisabledSpecialist, "site-planner": DisabledSpecialist, "gone": DisabledSpecialist,
		"\tSpecialists:Site_Planner\t": DisabledSpecialist, "specialists:architect": DisabledSpecialist, "A-B": DisabledSpecialist,

		"specialists:a_b": allowed, "specialists:writer": allowed, "billing:site-planner": allowed, "planner": allowed, "": allowed,
	}) {
		if got := w.guard(place).Dispatch(name).Reason; got != want {
			t.Errorf("a dispatch to %q: got %q, want %q", name, got, want)
		}
		if got := w.guard(place).Admit(name).Reason; got != want {
			t.Errorf("a call by %q: got %q, want %q", name, got, want)
		}
	}
	w.write("client/agents-disabled.json", `{"disabled": ["gone.md"`)
	if d := w.guard(place).Dispatch("gone"); d.Blocked() {
		t.Errorf("an unreadable store withholds: %s", d.Message())
	}
}

func TestADisabledSpecialistsFilesAreClosed(t *testing.T) {
	w := newWorld(t)
	place := w.withDisabledSpecialists()
	w.files(place, cases{
		"specialists/agents/site-planner.md": DisabledSpecialist, "specialists/agents-disabled/new.md": DisabledSpecialist,
		"specialists/agents/writer.md": allowed, "output/site-planner.md": allowed,
	})
	w.commands(place, cases{
		"cp specialists/agents-disabled/site-planner.md specialists/agents/": DisabledSpecialist,
		"cp -r specialists/agents-disabled/. specialists/agents":             DisabledSpecialist,
		"mv specialists/agents-disabled/site-planner.md output/":             DisabledSpecialist,
		"rm -r specialists": DisabledSpecialist,

		"cp specialists/agents-disabled/site-planner.md output/": allowed, "rm specialists/agents/gone.md": allowed,
	})
	w.files(w.in("house"), cases{"../client/specialists/agents/gone.md": DisabledSpecialist})
}
