package layout

// ArchiveDir is the folder of a root that holds the accounts of former customers.
const ArchiveDir = ".archive"
