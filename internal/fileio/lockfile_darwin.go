package fileio

// F_OFD_SETLK and F_OFD_GETLK, which package unix does not name on macOS.
const (
	setOpenFileLock = 90
	getOpenFileLock = 92
)
