package e2e

import "os"

func init() {
	writeScenes = append(writeScenes,
		writeScene{"resolve", func(s *sandbox) []string {
			s.ok(withTemplates("upgrade", "accounts", "--overwrite")...)
			s.swap(staleLine+"/specialists/agents/surveyor.md", "description: ", "description: For Ann. ")
			s.swap(templateSpecialists+"surveyor.md", "description: ", "description: For all. ")
			s.ok(withTemplates("upgrade", "accounts")...)
			return []string{"resolve", staleLine, "specialists/agents/surveyor.md", "--take"}
		}},
		writeScene{"upgrade that renames", renamingRelease},
		writeScene{"upgrade that swaps files and folders", swappingRelease},
	)
}

// renamingRelease leads up to an upgrade that renames a live and a disabled
// specialist, rewords a routing line, and merges the admin agent's file.
func renamingRelease(s *sandbox) []string {
	s.discard(staleLine + "/" + routingPath)
	s.ok(withTemplates("upgrade", "accounts", "--overwrite")...)
	s.ok("disable", staleLine, "surveyor")
	for old, name := range map[string]string{"bookkeeper": "accountant", "surveyor": "measurer"} {
		s.write(templateSpecialists+name+".md", s.read(templateSpecialists+old+".md"))
		s.swap(templateSpecialists+name+".md", "name: "+old+"\ndescription: ", "name: "+name+"\ndescription: Now: ")
		s.discard(templateSpecialists + old + ".md")
	}
	s.write("platform/templates/release.json", `{"renamed": {"bookkeeper": "accountant", "surveyor": "measurer"}}`)
	s.swap("platform/templates/"+routingPath, "# Admin", "# The admin")
	return withTemplates("upgrade", "accounts")
}

// swappingRelease leads up to an upgrade in which a file becomes a folder, a folder a file, and a script executable.
func swappingRelease(s *sandbox) []string {
	const kit = "platform/templates/agents/kit/"
	for _, name := range []string{"file", "folder/a.md", "run.sh"} {
		s.write(kit+name, "One.\n")
	}
	s.ok(withTemplates("upgrade", "accounts", "--overwrite")...)
	s.discard(kit+"file", kit+"folder")
	s.write(kit+"file/deep/empty", "")
	s.write(kit+"folder", "Two.\n")
	must(s.t, os.Chmod(s.path(kit+"run.sh"), 0o755))
	return withTemplates("upgrade", "accounts")
}
