package embedded

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"unsafe"
)

// Value returns what the compiler would put in a variable that embeds files: a
// string, a []byte or an embed.FS.
func Value(kind Kind, files map[string][]byte) any {
	if kind != Folder {
		for _, data := range files {
			if kind == String {
				return string(data)
			}
			return append([]byte{}, data...)
		}
	}
	return folderOf(files)
}

// entry is laid out as package embed's own. That package has no constructor:
// it documents this layout and the order of the list for the compiler to follow.
type entry struct {
	name, data string
	_          [16]byte // a hash, which nothing reads
}

func folderOf(files map[string][]byte) (folder embed.FS) {
	var list []entry
	for name, data := range files {
		list = append(list, entry{name: name, data: string(data)})
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			list = append(list, entry{name: dir + "/"})
		}
	}
	slices.SortFunc(list, func(x, y entry) int {
		a, b := path.Clean(x.name), path.Clean(y.name)
		return cmp.Or(cmp.Compare(path.Dir(a), path.Dir(b)), cmp.Compare(path.Base(a), path.Base(b)))
	})
	list = slices.CompactFunc(list, func(a, b entry) bool { return a.name == b.name })
	*(**[]entry)(unsafe.Pointer(&folder)) = &list
	return folder
}
