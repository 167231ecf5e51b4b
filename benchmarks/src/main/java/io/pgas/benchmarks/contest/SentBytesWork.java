package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import io.pgas.benchmarks.report.Unit;
import java.io.IOException;
import java.time.Duration;

/** Puts of blocks, whose figure is the bytes that the caller's host sends for each byte that is put. */
public record SentBytesWork(AskedWork puts, NetworkPath path) implements Work {
    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        Hosts hosts = group.hosts(path);
        long sentBefore = hosts.sentBytes(0);
        long putBefore = blocksPut(group);
        puts.play(group, length);
        double payload = (double) Unit.BLOCK_BYTES * (blocksPut(group) - putBefore);
        return Sample.of((hosts.sentBytes(0) - sentBefore) / payload);
    }

    @Override
    public void warm(ProcessGroup group, Duration limit) throws IOException, InterruptedException {
        puts.warm(group, limit);
    }

    private static long blocksPut(ProcessGroup group) throws IOException, InterruptedException {
        Child caller = group.workers().getFirst();
        caller.send("count");
        return Long.parseLong(caller.await("blocks put", ProcessGroup.PATIENCE));
    }
}
