package io.pgas.benchmarks.report;

/**
 * What one rank holds in a cluster of some size.
 *
 * @param contact whom it has talked to
 * @param sharedKib its files' pages in shared memory
 * @param residentKib its process's resident memory but for shared memory: the JVM, with its heap and buffers
 * @param peers the heaps of others that it has mapped, or the connections that it has opened and accepted
 */
public record Footprint(
        String route, int ranks, String contact, long sharedKib, long residentKib, long peers, long sockets) {}
