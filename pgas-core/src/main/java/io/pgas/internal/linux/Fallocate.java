package io.pgas.internal.linux;

import java.util.function.LongBinaryOperator;

/**
 * Backs a range of a file in pieces. On older kernels any signal makes a tmpfs undo the whole call, so under a profiler a long
 * one would never end. A piece that is interrupted is tried again at half the size, down to one page.
 */
final class Fallocate {
    private static final long LARGEST_PIECE = 2 << 20;
    private static final long SMALLEST_PIECE = 4096;

    private Fallocate() {}

    /**
     * Returns 0, or the result of the first call that failed.
     *
     * @param call takes an offset and a length, and returns 0 or minus an error number
     */
    static long inPieces(long offset, long length, LongBinaryOperator call) {
        long piece = LARGEST_PIECE;
        for (long done = 0; done < length; ) {
            long bytes = Math.min(piece, length - done);
            long result = call.applyAsLong(offset + done, bytes);
            if (result == -Syscalls.EINTR) {
                piece = Math.max(SMALLEST_PIECE, piece / 2);
            } else if (result != 0) {
                return result;
            } else {
                done += bytes;
            }
        }
        return 0;
    }
}
