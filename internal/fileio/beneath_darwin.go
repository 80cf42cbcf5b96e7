package fileio

// OpenBeneath opens a path below dir and fails with ELOOP or ENOTDIR at a link.
func OpenBeneath(dir int, name string, flags int) (int, error) { return walkBeneath(dir, name, flags) }
