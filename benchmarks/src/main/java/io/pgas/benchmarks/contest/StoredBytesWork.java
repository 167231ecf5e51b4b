package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Doing nothing. Its cost is the storage that the group's files take, for each of so many entries. */
public record StoredBytesWork(int entries) implements Work {
    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        List<String> command = List.of("du", "-sk", group.directory().toString());
        String kib = group.run(command, Map.of(), ProcessGroup.PATIENCE).split("\t", -1)[0];
        return Sample.of(1024.0 * Long.parseLong(kib) / entries);
    }

    @Override
    public void warm(ProcessGroup group, Duration limit) {}
}
