package io.pgas.internal.heap;

import static io.pgas.internal.linux.SharedFile.HUGE_PAGE_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.internal.linux.AddressSpace;
import io.pgas.internal.linux.Futex;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.memory.Gate;
import io.pgas.internal.memory.Memory;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A heap file mapped into this process. Each mapping draws a new mapper number and locks the byte at that offset for as long
 * as it lasts, which is how the others can prove its death.
 */
public final class MappedMemory implements Memory, AutoCloseable {
    private static final VarHandle LONG = JAVA_LONG.varHandle();
    private static final VarHandle ANY_LONG = JAVA_LONG_UNALIGNED.varHandle().withInvokeExactBehavior();
    private static final VarHandle INT = JAVA_INT.varHandle();

    /** From this size on, free space is looked at first: the kernel would fill the file system before it gave up. */
    private static final long LARGE_RESERVATION = 16 << 20;

    /** What data leaves free in the file system, for the few pages that joining and restarting need. */
    private static final long HEADROOM = 512 << 10;

    /** By how much compaction may exceed the limit, and cut into the headroom, until it has freed what it copied. */
    private static final long OVERDRAFT = 256 << 10;

    private static final long GATE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long GATE_RETRY_NANOS = 20_000;

    private final SharedFile file;
    private final MemorySegment mapping;
    private final long mapper;
    private final GuardedMemory guarded;

    // Guarded by the list's monitor.
    private final List<Gate> gates = new ArrayList<>();
    private boolean closing;

    /** Found at the first reservation. Racing threads may each find it. */
    private volatile @Nullable CgroupRoom cgroups;

    MappedMemory(SharedFile file, long bytes) throws IOException {
        this.file = file;
        this.mapping = map(file, bytes);
        this.guarded = new GuardedMemory(this);
        this.mapper = getAndAddLong(HeapHeader.LAST_MAPPER, 1) + 1;
        if (!file.tryLock(mapper)) {
            throw new IOException(file.path() + " is locked by a program other than pgas");
        }
    }

    private static MemorySegment map(SharedFile file, long bytes) throws IOException {
        try {
            return file.map(bytes);
        } catch (IOException failure) {
            long free = AddressSpace.freeBytes();
            if (free - HUGE_PAGE_BYTES >= bytes) {
                throw failure;
            }
            throw new PgasException(
                    "cannot map " + file.path() + ": it takes " + bytes
                            + " bytes of addresses, and this process's limit" + " leaves " + free
                            + "; raise 'ulimit -v', or lower PGAS_HEAP_LIMIT",
                    failure);
        }
    }

    /** Lends out a pinned range of the mapping itself. Its raw address stays valid meanwhile, even if this is closed. */
    <R extends @Nullable Object> R borrow(long address, long length, Function<MemorySegment, R> action) {
        file.holdMappings();
        try {
            return action.apply(mapping.asSlice(address, length));
        } finally {
            file.releaseMappings();
        }
    }

    MemorySegment mapping() {
        return mapping;
    }

    @Override
    public long getLongPlain(long address) {
        return (long) LONG.get(mapping, address);
    }

    /** Spares the check of alignment, which only a damaged link can fail. */
    @Override
    public long peekLong(long address) {
        return (long) ANY_LONG.get(mapping, address);
    }

    @Override
    public long getLongVolatile(long address) {
        return (long) LONG.getVolatile(mapping, address);
    }

    @Override
    public void putLongPlain(long address, long value) {
        LONG.set(mapping, address, value);
    }

    @Override
    public void putLongRelease(long address, long value) {
        LONG.setRelease(mapping, address, value);
    }

    @Override
    public void putLongVolatile(long address, long value) {
        LONG.setVolatile(mapping, address, value);
    }

    @Override
    public boolean compareAndSetLong(long address, long expected, long value) {
        return LONG.compareAndSet(mapping, address, expected, value);
    }

    @Override
    public long compareAndExchangeLong(long address, long expected, long value) {
        return (long) LONG.compareAndExchange(mapping, address, expected, value);
    }

    @Override
    public long getAndSetLong(long address, long value) {
        return (long) LONG.getAndSet(mapping, address, value);
    }

    @Override
    public long getAndAddLong(long address, long delta) {
        return (long) LONG.getAndAdd(mapping, address, delta);
    }

    @Override
    public long getAndBitwiseAndLong(long address, long mask) {
        return (long) LONG.getAndBitwiseAnd(mapping, address, mask);
    }

    @Override
    public long getAndBitwiseOrLong(long address, long mask) {
        return (long) LONG.getAndBitwiseOr(mapping, address, mask);
    }

    @Override
    public long getAndBitwiseXorLong(long address, long mask) {
        return (long) LONG.getAndBitwiseXor(mapping, address, mask);
    }

    @Override
    public int getIntVolatile(long address) {
        return (int) INT.getVolatile(mapping, address);
    }

    @Override
    public int compareAndExchangeInt(long address, int expected, int value) {
        return (int) INT.compareAndExchange(mapping, address, expected, value);
    }

    @Override
    public int getAndSetInt(long address, int value) {
        return (int) INT.getAndSet(mapping, address, value);
    }

    @Override
    public int getAndAddInt(long address, int delta) {
        return (int) INT.getAndAdd(mapping, address, delta);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        ArrayCopies.read(mapping, address, into, offset, length);
    }

    @Override
    public void read(long address, MemorySegment into) {
        MemorySegment.copy(mapping, address, into, 0, into.byteSize());
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        ArrayCopies.write(from, offset, mapping, address, length);
    }

    @Override
    public void write(long address, MemorySegment from) {
        MemorySegment.copy(from, 0, mapping, address, from.byteSize());
    }

    @Override
    public void read(long address, MemorySegment into, long offset, int length) {
        MemorySegment.copy(mapping, address, into, offset, length);
    }

    @Override
    public void write(long address, MemorySegment from, long offset, int length) {
        MemorySegment.copy(from, offset, mapping, address, length);
    }

    @Override
    public boolean matches(long address, byte[] bytes, int offset, int length) {
        MemorySegment other = MemorySegment.ofArray(bytes);
        return MemorySegment.mismatch(mapping, address, address + length, other, offset, (long) offset + length) < 0;
    }

    @Override
    public void zero(long address, long length) {
        mapping.asSlice(address, length).fill((byte) 0);
    }

    @Override
    public void reserve(long address, long length) {
        reserve(address, length, 0);
    }

    @Override
    public void reserveForMoving(long address, long length) {
        reserve(address, length, OVERDRAFT);
    }

    private void reserve(long address, long length, long overdraft) {
        long reserved = charge(length, overdraft);
        try {
            cgroups().admit(length, overdraft == 0 && getLongVolatile(HeapHeader.LIMIT_IS_SET) == 0);
        } catch (IOException unreadable) {
            System.getLogger("io.pgas").log(Level.DEBUG, "cannot read the limits of the memory cgroup", unreadable);
        } catch (OutOfGlobalMemoryException full) {
            getAndAddLong(HeapHeader.RESERVED, -length);
            throw full;
        }
        allocate(address, length, reserved, HEADROOM - overdraft);
    }

    @Override
    public void reserveForJoining(long address, long length) {
        allocate(address, length, getAndAddLong(HeapHeader.RESERVED, length), 0);
    }

    /** Says whether the heap's limit is the operator's choice. If not, reserving also leaves room for the JVMs to grow. */
    public void setLimitIsChosen(boolean isChosen) {
        putLongVolatile(HeapHeader.LIMIT_IS_SET, isChosen ? 1 : 0);
    }

    private CgroupRoom cgroups() throws IOException {
        CgroupRoom found = cgroups;
        if (found == null) {
            found = CgroupRoom.ofThisProcess(file.path());
            cgroups = found;
        }
        return found;
    }

    /** Backs a range that has been charged, and leaves {@code headroom} free. */
    private void allocate(long address, long length, long reserved, long headroom) {
        try {
            if (length >= LARGE_RESERVATION) {
                requireFree(length + headroom);
            }
            preferHugePages(address, length);
            file.allocate(address, length);
            // Afterwards, so that concurrent reservations cannot take the headroom between them.
            requireFree(headroom);
        } catch (IOException failure) {
            // A disk's file system may keep the part that it did allocate.
            release(address, length);
            throw new OutOfGlobalMemoryException(
                    "cannot reserve " + length + " bytes in " + file.path() + ", which holds "
                            + reserved + " on a file system with " + file.freeBytes() + " free (" + failure.getMessage()
                            + "); free some memory, enlarge the file system, or set PGAS_DIR to a larger one");
        }
    }

    @Override
    public void release(long address, long length) {
        dropStray(address, length);
        getAndAddLong(HeapHeader.RESERVED, -length);
    }

    @Override
    public void dropStray(long address, long length) {
        try {
            file.punchHole(address, length);
        } catch (IOException failure) {
            throw new PgasException("cannot give memory back: " + failure.getMessage(), failure);
        }
    }

    @Override
    public void discard(long address, long length) {
        try {
            file.punchHole(address, length);
            recount();
        } catch (IOException failure) {
            throw new PgasException("cannot give memory back: " + failure.getMessage(), failure);
        }
    }

    /** Asks the file system how much is reserved. Until the next recount, that is off by what others have under way now. */
    void recount() throws IOException {
        long counted;
        do {
            counted = getLongVolatile(HeapHeader.RESERVED);
        } while (!compareAndSetLong(HeapHeader.RESERVED, counted, file.allocatedBytes()));
    }

    @Override
    public long mapperId() {
        return mapper;
    }

    @Override
    public boolean isAlive(long other) {
        return other == mapper || file.isLockedByAnother(other, 1);
    }

    @Override
    public boolean isAlone() {
        return !file.isLockedByAnother(0, 0);
    }

    @Override
    public void sleepWhile(long address, int expected, long nanos) {
        Futex.sleepWhile(mapping.address() + address, expected, nanos);
    }

    @Override
    public void wakeAll(long address) {
        Futex.wakeAll(mapping.address() + address);
    }

    @Override
    public Memory guardedBy(Gate gate) {
        // Nobody waits for a gate that comes too late.
        return addGate(gate) ? guarded : this;
    }

    /** Has closing wait for a gate, and tells whether that was in time. */
    boolean addGate(Gate gate) {
        synchronized (gates) {
            gates.add(gate);
            return !closing;
        }
    }

    /** Lets guarded operations finish first. If one never does, the heap stays mapped for it. */
    @Override
    public void close() {
        close(() -> {});
    }

    /** Does the same, and runs {@code whenIdle} before unmapping, if every guarded operation has finished. */
    void close(Runnable whenIdle) {
        synchronized (gates) {
            if (!closing) {
                closing = true;
                if (shutGates()) {
                    whenIdle.run();
                } else {
                    file.holdMappings();
                }
                guarded.refuseAll();
            }
        }
        file.close();
    }

    SharedFile file() {
        return file;
    }

    /** A huge page spares every mapper 511 faults, and a random access most of its walk through the page tables. */
    private void preferHugePages(long address, long length) throws IOException {
        long page = Math.ceilDiv(address, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
        while (page + HUGE_PAGE_BYTES <= address + length && file.allocateHugePage(mapping, page)) {
            page += HUGE_PAGE_BYTES;
        }
    }

    private boolean shutGates() {
        long start = System.nanoTime();
        for (Gate gate : gates) {
            while (!gate.shut()) {
                if (System.nanoTime() - start > GATE_TIMEOUT_NANOS) {
                    return false;
                }
                LockSupport.parkNanos(GATE_RETRY_NANOS);
            }
        }
        return true;
    }

    /** Counts bytes against the limit and returns how many were reserved before. */
    private long charge(long length, long overdraft) {
        long limit = getLongVolatile(HeapHeader.LIMIT);
        while (true) {
            long reserved = getLongVolatile(HeapHeader.RESERVED);
            if (length - overdraft > limit - reserved) {
                throw new OutOfGlobalMemoryException("cannot reserve " + length + " bytes in " + file.path()
                        + ", which holds " + reserved + " of its limit of " + limit
                        + "; free some memory, or raise PGAS_HEAP_LIMIT");
            }
            if (compareAndSetLong(HeapHeader.RESERVED, reserved, reserved + length)) {
                return reserved;
            }
        }
    }

    private void requireFree(long bytes) throws IOException {
        if (file.freeBytes() < bytes) {
            throw new IOException("no space left on the device, of which " + HEADROOM + " bytes are kept for joining");
        }
    }
}
