package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.PgasException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The Linux system calls that the JDK does not offer. All go through libc's {@code syscall}, because linking one handle per
 * call would add to every rank's start-up.
 */
public enum Syscalls {
    OPENAT(257, 56),
    CLOSE(3, 57),
    FCNTL(72, 25),
    FSTAT(5, 80),
    STATX(332, 291),
    PREAD(17, 67),
    PWRITE(18, 68),
    LSEEK(8, 62),
    FSYNC(74, 82),
    FSTATFS(138, 44),
    MEMFD_CREATE(319, 279),
    FTRUNCATE(77, 46),
    FALLOCATE(285, 47),
    MMAP(9, 222),
    MUNMAP(11, 215),
    MADVISE(28, 233),
    FUTEX(202, 98),
    SOCKET(41, 198),
    SENDTO(44, 206),
    RECVFROM(45, 207),
    SENDMSG(46, 211),
    SETSOCKOPT(54, 208),
    GETPPID(110, 173),
    PRCTL(157, 167);

    static final int EINTR = 4;

    private static final int SET_PARENT_DEATH_SIGNAL = 1;
    private static final int SIGKILL = 9;
    private static final boolean X86 = "amd64".equals(System.getProperty("os.arch"));

    private final long x86Number;
    private final long armNumber;

    Syscalls(long x86Number, long armNumber) {
        this.x86Number = x86Number;
        this.armNumber = armNumber;
    }

    /** Refuses systems whose calls are numbered differently. */
    public static void requireSupportedSystem() {
        String system = System.getProperty("os.name");
        String architecture = System.getProperty("os.arch");
        if (!"Linux".equals(system) || !(X86 || "aarch64".equals(architecture))) {
            throw new PgasException("pgas runs on Linux (x86-64 or AArch64), not on " + system + " (" + architecture
                    + "); use a Linux container or virtual machine");
        }
        requireNativeAccess();
    }

    /** Only trying tells: the JVM hides whether it denies native access or merely warns of it. */
    @SuppressWarnings("restricted")
    private static void requireNativeAccess() {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException denied) {
            Module module = Syscalls.class.getModule();
            throw new PgasException(
                    "pgas needs native access: add the JVM option --enable-native-access="
                            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
                    denied);
        }
    }

    /** Has the kernel kill this process when its parent dies, and returns the id of the parent that it has now. */
    public static long dieWithParent() {
        PRCTL.call(SET_PARENT_DEATH_SIGNAL, SIGKILL, 0, 0, 0, 0);
        return GETPPID.call(0, 0, 0, 0, 0, 0);
    }

    /** Returns the call's result, or minus its error number. */
    long call(long first, long second, long third, long fourth, long fifth, long sixth) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Native.STATE);
            long number = X86 ? x86Number : armNumber;
            long result = (long) Native.SYSCALL.invokeExact(state, number, first, second, third, fourth, fifth, sixth);
            return result == -1 ? -state.get(JAVA_INT, Native.ERRNO_OFFSET) : result;
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Puts the errors that a heap directory can cause into words. */
    static String describe(long negatedError) {
        return switch ((int) -negatedError) {
            case 1, 13 -> "permission denied";
            case 2 -> "no such file or directory";
            case 5 -> "input/output error";
            case 12 -> "out of memory or address space";
            case 23, 24 -> "too many open files";
            case 27 -> "file too large";
            case 28 -> "no space left on the device";
            case 30 -> "read-only file system";
            case 95 -> "not supported by this file system";
            case 122 -> "disk quota exceeded";
            default -> "error number " + -negatedError;
        };
    }

    private static final class Native {
        static final MemoryLayout STATE = Linker.Option.captureStateLayout();
        static final long ERRNO_OFFSET = STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

        @SuppressWarnings("restricted")
        static final MethodHandle SYSCALL = Linker.nativeLinker()
                .downcallHandle(
                        Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
                        FunctionDescriptor.of(
                                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                        Linker.Option.captureCallState("errno"),
                        Linker.Option.firstVariadicArg(1));
    }
}
