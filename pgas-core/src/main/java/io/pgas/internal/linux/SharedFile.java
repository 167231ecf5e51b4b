package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A file that processes map and lock, readable by its user alone.
 *
 * <p>The locks belong to the open file description. Unlike a {@link java.nio.channels.FileLock}, one survives interrupts and
 * other uses of the file in this JVM, and the kernel drops it only when the mapping has gone too: a free lock proves that
 * its holder can no longer touch the memory.
 */
public final class SharedFile implements AutoCloseable {
    public static final int HUGE_PAGE_BYTES = 2 << 20;

    /** How the JDK's own calls spell file names, which follows the locale. */
    private static final Charset FILE_NAMES = Charset.forName(System.getProperty("sun.jnu.encoding"));

    private static final int AT_FDCWD = -100;
    private static final int READ_WRITE_CLOSE_ON_EXEC = 0x80002;
    private static final int CREATE = 0x40;
    private static final int OWNER_ONLY = 0x180;
    private static final int ENOENT = 2;
    private static final int ENXIO = 6;
    private static final int EAGAIN = 11;
    private static final int EACCES = 13;
    private static final int OFD_GETLK = 36;
    private static final int OFD_SETLK = 37;
    private static final short READ_LOCK = 0;
    private static final short WRITE_LOCK = 1;
    private static final short UNLOCKED = 2;
    private static final int SEEK_DATA = 3;
    private static final int SEEK_HOLE = 4;
    private static final int KEEP_SIZE = 1;
    private static final int PUNCH_HOLE_KEEP_SIZE = 3;
    private static final int READ_WRITE = 3;
    private static final int NO_ACCESS = 0;
    private static final int MAP_SHARED = 1;
    private static final int MAP_SHARED_FIXED = 0x11;
    private static final int MADV_DONTDUMP = 16;
    private static final int MADV_COLLAPSE = 25;
    private static final int STAT_BYTES = 144;
    private static final int STAT_BLOCKS = 64;
    private static final int STAT_BLOCK_BYTES = 512;
    private static final int STATFS_BYTES = 120;
    private static final int STATFS_BLOCK_BYTES = 8;
    private static final int STATFS_BLOCKS = 16;
    private static final int STATFS_AVAILABLE = 32;

    private final Path path;
    private final long descriptor;
    private final Arena mappings = Arena.ofShared();
    private final Queue<Runnable> unmappings = new ConcurrentLinkedQueue<>();

    /** Who keeps the mappings' addresses valid: this file until it is closed, and each caller of {@link #holdMappings}. */
    private final AtomicInteger holders = new AtomicInteger(1);

    /** Keeps a call from using the descriptor's number after closing has let another file take it. */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

    private SharedFile(Path path, int flags) throws IOException {
        this(path, path, flags);
    }

    private SharedFile(Path path, Path opened, int flags) throws IOException {
        this.path = path;
        try (Arena arena = Arena.ofConfined()) {
            byte[] bytes = opened.toString().getBytes(FILE_NAMES);
            long name = arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1))
                    .address();
            descriptor = check(Syscalls.OPENAT.call(AT_FDCWD, name, flags, OWNER_ONLY, 0, 0));
        }
    }

    public static SharedFile open(Path path) throws IOException {
        return new SharedFile(path, READ_WRITE_CLOSE_ON_EXEC);
    }

    public static SharedFile openOrCreate(Path path) throws IOException {
        return new SharedFile(path, READ_WRITE_CLOSE_ON_EXEC | CREATE);
    }

    /** Opens this very file once more, whatever has become of its name. The new opening shares no lock with this one. */
    public SharedFile reopen() throws IOException {
        return new SharedFile(path, openedFile(), READ_WRITE_CLOSE_ON_EXEC);
    }

    public Path path() {
        return path;
    }

    public long length() throws IOException {
        return Files.size(openedFile());
    }

    /** Tells whether the file has been removed from its directory since it was opened. */
    public boolean isUnlinked() throws IOException {
        return (int) Files.getAttribute(openedFile(), "unix:nlink") == 0;
    }

    /** Tells whether its path has stopped leading to this file, which has been removed, moved or replaced. */
    public boolean isDisplaced() throws IOException {
        try {
            return !Files.isSameFile(path, openedFile());
        } catch (NoSuchFileException gone) {
            return true;
        }
    }

    /** Returns how much of the file is backed by storage. */
    public long allocatedBytes() throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(STAT_BYTES, Long.BYTES);
            check(call(Syscalls.FSTAT, status.address(), 0, 0));
            return status.get(JAVA_LONG, STAT_BLOCKS) * STAT_BLOCK_BYTES;
        }
    }

    /** Returns the room that is left in the file's file system, or {@link Long#MAX_VALUE} if that tells of no bound. */
    public long freeBytes() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(STATFS_BYTES, Long.BYTES);
            return call(Syscalls.FSTATFS, status.address(), 0, 0) != 0 || status.get(JAVA_LONG, STATFS_BLOCKS) == 0
                    ? Long.MAX_VALUE
                    : status.get(JAVA_LONG, STATFS_AVAILABLE) * status.get(JAVA_LONG, STATFS_BLOCK_BYTES);
        }
    }

    public FileStatus status() throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(FileStatus.STATX_BYTES, Long.BYTES);
            long name = arena.allocateFrom(openedFile().toString()).address();
            check(Syscalls.STATX.call(AT_FDCWD, name, 0, FileStatus.STATX_MASK, status.address(), 0));
            MemorySegment fileSystem = arena.allocate(STATFS_BYTES, Long.BYTES);
            check(call(Syscalls.FSTATFS, fileSystem.address(), 0, 0));
            return FileStatus.of(status, fileSystem);
        }
    }

    /** Fills native memory from the file. Unlike reading a mapping, this backs no hole and turns a bad disk into an exception. */
    public void read(long offset, MemorySegment into) throws IOException {
        transfer(Syscalls.PREAD, offset, into);
    }

    /** Writes native memory to the file. A kill cannot divide a write that lies within one page. */
    public void write(long offset, MemorySegment from) throws IOException {
        transfer(Syscalls.PWRITE, offset, from);
    }

    /** Returns when all that any process has written to the file, through mappings too, has reached its storage. */
    public void sync() throws IOException {
        check(call(Syscalls.FSYNC, 0, 0, 0));
    }

    /** Returns the first offset from this one on that is not in a hole, or -1 if there is none. */
    public long nextData(long offset) throws IOException {
        long result = call(Syscalls.LSEEK, offset, SEEK_DATA, 0);
        return result == -ENXIO ? -1 : check(result);
    }

    /** Returns the first offset from this one on that is in a hole, or else the file's length. */
    public long nextHole(long offset) throws IOException {
        return check(call(Syscalls.LSEEK, offset, SEEK_HOLE, 0));
    }

    /** Gives the file its length, as one hole. */
    public void setLength(long length) throws IOException {
        check(call(Syscalls.FTRUNCATE, length, 0, 0));
    }

    /** Backs a range with storage, lengthening the file if need be. */
    public void allocate(long offset, long length) throws IOException {
        check(Fallocate.inPieces(offset, length, (start, bytes) -> callOnce(Syscalls.FALLOCATE, 0, start, bytes)));
    }

    /** Backs so many bytes after the file's end with storage, until the next {@link #setLength}. The length stays. */
    public void allocatePastEnd(long length) throws IOException {
        check(call(Syscalls.FALLOCATE, KEEP_SIZE, length(), length));
    }

    public void punchHole(long offset, long length) throws IOException {
        check(call(Syscalls.FALLOCATE, PUNCH_HOLE_KEEP_SIZE, offset, length));
    }

    /**
     * Asks the kernel to back one huge page of a mapping in one piece, and tells whether it did. That takes Linux 6.1, a
     * tmpfs and contiguous free memory.
     */
    public boolean allocateHugePage(MemorySegment mapping, long offset) throws IOException {
        // The kernel fills the holes around a page, but refuses a range that is all hole.
        allocate(offset, 1);
        holdMappings();
        try {
            return Syscalls.MADVISE.call(mapping.address() + offset, HUGE_PAGE_BYTES, MADV_COLLAPSE, 0, 0, 0) == 0;
        } finally {
            releaseMappings();
        }
    }

    /** Maps the start of the file until it is closed, at an address that suits huge pages. */
    @SuppressWarnings("restricted")
    public MemorySegment map(long length) throws IOException {
        long roomBytes = length + HUGE_PAGE_BYTES;
        // A file system that cannot map must say so now: refusing the second call leaves a gap for others to map into.
        long room = check(Syscalls.MMAP.call(0, roomBytes, NO_ACCESS, MAP_SHARED, descriptor, 0));
        unmappings.add(() -> Syscalls.MUNMAP.call(room, roomBytes, 0, 0, 0, 0));
        long address = (room + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
        check(Syscalls.MMAP.call(address, length, READ_WRITE, MAP_SHARED_FIXED, descriptor, 0));
        // A core dump would read every hole, and a tmpfs backs what is read.
        check(Syscalls.MADVISE.call(room, roomBytes, MADV_DONTDUMP, 0, 0, 0));
        return MemorySegment.ofAddress(address).reinterpret(length, mappings, null);
    }

    /** Keeps raw addresses in the mappings valid, even past {@link #close}, until {@link #releaseMappings}. */
    public void holdMappings() {
        if (holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw new IllegalStateException(path + " has been closed");
        }
    }

    public void releaseMappings() {
        int left = holders.decrementAndGet();
        assert left >= 0 : "released more often than held";
        if (left == 0) {
            unmappings.forEach(Runnable::run);
        }
    }

    /** Locks one byte, which need not exist, unless another opening of the file holds it. */
    public boolean tryLock(long offset) throws IOException {
        return tryLock(offset, 1, WRITE_LOCK);
    }

    /** Shares one byte's lock, unless another opening has it to itself. A lock of this opening's is converted in one step. */
    public boolean tryLockShared(long offset) throws IOException {
        return tryLock(offset, 1, READ_LOCK);
    }

    /** Locks every byte that there can be, unless another opening of the file holds any. */
    public boolean tryLockAll() throws IOException {
        return tryLock(0, 0, WRITE_LOCK);
    }

    private boolean tryLock(long offset, long length, short type) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            long result = call(
                    Syscalls.FCNTL,
                    OFD_SETLK,
                    lockRecord(arena, type, offset, length).address(),
                    0);
            return result != -EAGAIN && result != -EACCES && check(result) == 0;
        }
    }

    public void unlock(long offset) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            check(call(
                    Syscalls.FCNTL,
                    OFD_SETLK,
                    lockRecord(arena, UNLOCKED, offset, 1).address(),
                    0));
        }
    }

    /**
     * Tells whether another opening of the file holds a lock in the range, where length 0 means all that follows. If the
     * kernel cannot say, the answer is yes, since callers take no as proof of death.
     */
    public boolean isLockedByAnother(long offset, long length) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment lock = lockRecord(arena, WRITE_LOCK, offset, length);
            return call(Syscalls.FCNTL, OFD_GETLK, lock.address(), 0) != 0 || lock.get(JAVA_SHORT, 0) != UNLOCKED;
        }
    }

    /** Unmaps the file and then drops its locks. Threads that still use a mapping get an IllegalStateException. */
    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            if (mappings.scope().isAlive()) {
                mappings.close();
                releaseMappings();
                Syscalls.CLOSE.call(descriptor, 0, 0, 0, 0, 0);
            }
        } finally {
            closing.writeLock().unlock();
        }
    }

    private void transfer(Syscalls syscall, long offset, MemorySegment bytes) throws IOException {
        for (long done = 0; done < bytes.byteSize(); ) {
            long count = check(call(syscall, bytes.address() + done, bytes.byteSize() - done, offset + done));
            if (count == 0) {
                throw new EOFException(path + " ends at byte " + (offset + done));
            }
            done += count;
        }
    }

    private Path openedFile() {
        return Path.of("/proc/self/fd/" + descriptor);
    }

    private static MemorySegment lockRecord(Arena arena, short type, long offset, long length) {
        MemorySegment lock = arena.allocate(32, 8);
        lock.set(JAVA_SHORT, 0, type);
        lock.set(JAVA_LONG, 8, offset);
        lock.set(JAVA_LONG, 16, length);
        return lock;
    }

    private long call(Syscalls syscall, long second, long third, long fourth) {
        long result;
        do {
            result = callOnce(syscall, second, third, fourth);
        } while (result == -Syscalls.EINTR);
        return result;
    }

    private long callOnce(Syscalls syscall, long second, long third, long fourth) {
        closing.readLock().lock();
        try {
            if (!mappings.scope().isAlive()) {
                throw new IllegalStateException(path + " is closed");
            }
            return syscall.call(descriptor, second, third, fourth, 0, 0);
        } finally {
            closing.readLock().unlock();
        }
    }

    private long check(long result) throws IOException {
        if (result == -ENOENT) {
            throw new NoSuchFileException(path.toString(), null, Syscalls.describe(result));
        }
        if (result < 0) {
            throw new FileSystemException(path.toString(), null, Syscalls.describe(result));
        }
        return result;
    }
}
