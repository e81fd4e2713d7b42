package limits

import (
	le "encoding/binary"
	"fmt"
	"os"
	"syscall"
	"testing"
)

// stalledMount mounts a FUSE file system whose server never answers. If it takes the requests, as one does whose
// network is down, the kernel lets no signal end their callers. If not, they wait as on a hard NFS mount.
func stalledMount(t *testing.T, dir string, takesRequests bool) {
	check(os.MkdirAll(dir, 0o755))
	device, err := syscall.Open("/dev/fuse", syscall.O_RDWR|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Skip("no FUSE: ", err)
	}
	if err := syscall.Mount("stalled", dir, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device)); err != nil {
		check(syscall.Close(device))
		t.Skip("may not mount: ", err)
	}
	server := os.NewFile(uintptr(device), "/dev/fuse")
	t.Cleanup(func() {
		check(server.Close()) // which fails every request
		check(syscall.Unmount(dir, syscall.MNT_DETACH))
	})

	const headerSize, initReplySize, major, minor = 16, 80, 7, 31
	request := make([]byte, 1<<20)
	must(server.Read(request))
	reply := make([]byte, initReplySize)
	le.NativeEndian.PutUint32(reply, initReplySize)
	copy(reply[8:headerSize], request[8:]) // the request's number
	le.NativeEndian.PutUint32(reply[headerSize:], major)
	le.NativeEndian.PutUint32(reply[headerSize+4:], minor)
	must(server.Write(reply))
	if takesRequests {
		go func() {
			for err := error(nil); err == nil; {
				_, err = server.Read(request)
			}
		}()
	}
}
