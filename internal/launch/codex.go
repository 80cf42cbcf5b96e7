package launch

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
)

// isConfinedCodex reports a Codex that gets the sandbox's rules as its profile, and needs a parent to serve its shell.
func (s *start) isConfinedCodex() bool {
	return s.harness == harness.Codex && s.scope.On(sandbox.Codex)
}

// runCodex is the parent of a confined Codex that gets no new boundary.
func (s *start) runCodex() (int, error) {
	if s.privateHome && boundary.Probe() != nil {
		return 0, &text.Error{
			Code:  text.CodeUnsupported,
			Cause: "Codex cannot make the mounts of its sandbox here",
			Cure:  "give codex itself to run, not a program that starts it, on a host that allows user namespaces",
		}
	}
	rules, err := s.codexRules()
	if err != nil {
		return 0, err
	}
	return rules.RunCodex(append([]string{s.Program}, s.Command[1:]...), s.request.Serve)
}

// serveCodex gives Codex its profile, and answers its shell's settings commands until finish is called.
func (s *start) serveCodex() (finish func(), err error) {
	rules, err := s.codexRules()
	if err != nil {
		return nil, err
	}
	codex, err := rules.Codex(append([]string{s.Program}, s.Command[1:]...))
	if err != nil {
		return nil, err
	}
	variable, finish, err := codex.Serve(s.request.Serve)
	if err != nil {
		return nil, err
	}
	codex.Env = append(codex.Env, variable)
	s.Command, s.Set = codex.Argv, codex.Env
	return finish, boundary.Adopt(s.Dir, s.environment())
}

func (s *start) codexRules() (*sandbox.Rules, error) {
	return sandbox.Load(s.scope, harness.NewHost().UserProgram(harness.Codex, harness.Options{}, ""))
}
