package io.pgas.internal.memory;

/** A page-aligned range of a heap's addresses. */
public record Zone(long start, long bytes) {
    public long end() {
        return start + bytes;
    }
}
