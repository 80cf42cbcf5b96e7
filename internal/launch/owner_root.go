package launch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// An ownerRoot is a folder of an account, in which what root makes goes to the account's
// owner. It follows no link out of itself, since root may be at work there for a house.
type ownerRoot struct {
	*os.Root
	owner *syscall.Stat_t // nil if nothing needs to be given to another user
}

func openOwnerRoot(account string) (*ownerRoot, error) {
	root, err := os.OpenRoot(account)
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	if err != nil {
		root.Close()
		return nil, err
	}
	r := &ownerRoot{Root: root}
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 && owner.Uid != 0 {
		r.owner = owner
	}
	return r, nil
}

func (r *ownerRoot) below(name string) (*ownerRoot, error) {
	root, err := r.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	return &ownerRoot{root, r.owner}, nil
}

// makeFolders refuses a link on the way, which could lead to where an agent may write.
func (r *ownerRoot) makeFolders(name string) error {
	if name == "." {
		return nil
	}
	if err := r.makeFolders(path.Dir(name)); err != nil {
		return err
	}
	err := r.makeFolder(name)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := r.Lstat(name); err != nil || !info.IsDir() {
		return cmp.Or[error](err, syscall.ENOTDIR)
	}
	return nil
}

func (r *ownerRoot) makeFolder(name string) error {
	err := r.Mkdir(name, 0o700)
	if err == nil && r.owner != nil {
		err = r.Lchown(name, int(r.owner.Uid), int(r.owner.Gid))
	}
	return err
}

func (r *ownerRoot) makeFile(name, data string) error {
	file, err := r.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(data)
	if err == nil && r.owner != nil {
		err = file.Chown(int(r.owner.Uid), int(r.owner.Gid))
	}
	return cmp.Or(err, file.Close())
}

// makeTree makes a new folder with files and links, which are given by their paths in it.
func (r *ownerRoot) makeTree(dir string, files, links map[string]string) error {
	// Each folder stays open, since a Root opens all those on the way to a name for each call.
	opened := map[string]*ownerRoot{}
	defer func() {
		for _, folder := range opened {
			folder.Close()
		}
	}()
	if _, err := r.openNewFolder(dir, opened); err != nil {
		return err
	}
	for name, data := range files {
		folder, err := r.openNewFolder(path.Join(dir, path.Dir(name)), opened)
		if err == nil {
			err = folder.makeFile(path.Base(name), data)
		}
		if err != nil {
			return err
		}
	}
	for name, target := range links {
		folder, err := r.openNewFolder(path.Join(dir, path.Dir(name)), opened)
		if err == nil {
			err = folder.Symlink(target, path.Base(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openNewFolder makes a folder and those above it, unless they are among the opened ones, and adds them there.
func (r *ownerRoot) openNewFolder(name string, opened map[string]*ownerRoot) (*ownerRoot, error) {
	if name == "." {
		return r, nil
	}
	if folder, ok := opened[name]; ok {
		return folder, nil
	}
	parent, err := r.openNewFolder(path.Dir(name), opened)
	if err != nil {
		return nil, err
	}
	if err := parent.makeFolder(path.Base(name)); err != nil {
		return nil, err
	}
	folder, err := parent.below(path.Base(name))
	if err == nil {
		opened[name] = folder
	}
	return folder, err
}
