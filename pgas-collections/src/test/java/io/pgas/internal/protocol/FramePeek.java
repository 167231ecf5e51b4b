package io.pgas.internal.protocol;

/** Lets tests in other packages tell frames apart. */
public final class FramePeek {
    public static final int WINDOW_BYTES = Stream.WINDOW_BYTES;

    private static final int FLAGS = 1 + Long.BYTES;
    private static final int GAP = 2;

    private FramePeek() {}

    public static boolean isControl(byte[] frame) {
        return frame[0] != Frames.REQUESTS && frame[0] != Frames.REPLIES;
    }

    public static boolean isWelcome(byte[] frame) {
        return frame[0] == Frames.WELCOME;
    }

    public static boolean isRefusal(byte[] frame) {
        return frame[0] == Frames.REFUSE;
    }

    public static boolean isForgotten(byte[] frame) {
        return frame[0] == Frames.FORGOTTEN;
    }

    public static boolean reportsGap(byte[] frame) {
        return !isControl(frame) && (frame[FLAGS] & GAP) != 0;
    }
}
