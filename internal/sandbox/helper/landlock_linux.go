package helper

import (
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock's ABI that brought what we use.
const (
	landlockRefer = 2
	// LandlockTruncate covers truncating a file (Linux 6.2).
	LandlockTruncate = 3
	// LandlockScopes keeps signals within the sandbox (Linux 6.12).
	LandlockScopes = 6
	// LandlockSockets covers connecting to a Unix socket by its path (Linux 7.1).
	LandlockSockets = 9
)

const (
	readRights  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	runRights   = readRights | unix.LANDLOCK_ACCESS_FS_EXECUTE
	writeRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK
	// fileRights are the only ones that a rule for a file may name.
	fileRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

// LandlockVersion returns the version of the kernel's Landlock ABI, or 0.
func LandlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// ruleset collects what a thread may still do with files.
type ruleset struct {
	fd      int
	handled uint64
	// closed folders get no rights from above, and except adds those that may still be listed.
	closed, except []string
	err            error
}

func (s *server) landlock(r *Request) error {
	rules, err := s.newRuleset()
	if err != nil {
		return err
	}
	defer unix.Close(rules.fd)
	// Read-only mounts do not cover devices, and root could read a whole disk.
	rules.closed, rules.except = r.Closed, append([]string{"/dev"}, r.Closed...)
	if !s.Namespaces {
		rules.except = append(rules.except, r.Hidden...)
	}
	for _, path := range r.Read {
		rules.allowExcept(path, readRights)
	}
	for _, path := range r.Run {
		rules.allowExcept(path, runRights)
	}
	rules.allow(writeRights, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
	if r.Flags&Exec == 0 {
		rules.allow(writeRights, r.Write...)
		return rules.enforce()
	}

	rules.allow(writeRights|runRights, r.Write...)
	// A process reaches its own sockets anywhere, and here also those of other commands.
	rules.allow(writeRights|runRights|unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX, s.Temp)
	rules.allow(writeRights, "/dev/tty")
	if s.Namespaces {
		rules.allow(writeRights, "/dev/ptmx")
		for _, dir := range privateFolders(r) {
			// A right passes down to what is kept there, which only a command may read.
			if r.Flags&PrivateTmp != 0 || !anyWithin(dir, r.Kept) {
				rules.allow(writeRights|runRights, dir)
			}
		}
	}
	return rules.enforce()
}

func (s *server) newRuleset() (*ruleset, error) {
	attr := unix.LandlockRulesetAttr{
		Handled_access_fs: writeRights | runRights | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX |
			unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK,
	}
	if s.Landlock < landlockRefer {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if s.Landlock < LandlockTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if s.Landlock < LandlockSockets {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	// A PID namespace does this better: there one command can stop the server of another.
	if s.Landlock >= LandlockScopes && !s.Namespaces {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, failed("landlock_create_ruleset", "", errno)
	}
	return &ruleset{fd: int(fd), handled: attr.Handled_access_fs}, nil
}

// allow grants rights at and below each path. One that cannot be opened gets none.
func (rs *ruleset) allow(rights uint64, paths ...string) {
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & rs.handled, Parent_fd: int32(fd)}
		var st unix.Stat_t
		if unix.Fstat(fd, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFDIR {
			rule.Allowed_access &= fileRights
		}
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(rs.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if errno != 0 && errno != unix.EBADFD && rs.err == nil {
			rs.err = failed("landlock_add_rule", path, errno)
		}
		unix.Close(fd)
	}
}

// allowExcept grants rights below dir but for some paths. Landlock can only
// allow, so on the way to those it allows each of their neighbours.
func (rs *ruleset) allowExcept(dir string, rights uint64) {
	if slices.Contains(rs.except, dir) {
		return
	}
	if !anyWithin(dir, rs.except) {
		rs.allow(rights, dir)
		return
	}
	if !anyWithin(dir, rs.closed) {
		rs.allow(unix.LANDLOCK_ACCESS_FS_READ_DIR, dir)
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed gets no rights
	for _, e := range entries {
		if e.Type()&os.ModeSymlink == 0 {
			rs.allowExcept(strings.TrimSuffix(dir, "/")+"/"+e.Name(), rights)
		}
	}
}

func anyWithin(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(dir, path) })
}

func (rs *ruleset) enforce() error {
	if rs.err != nil {
		return rs.err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rs.fd), 0, 0); errno != 0 {
		return failed("landlock_restrict_self", "", errno)
	}
	return nil
}
