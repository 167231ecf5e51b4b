package io.pgas.benchmarks.contest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How to start a contestant. Rows that share a deployment share its processes, and so its compiled code. */
public final class Deployment {
    /** Starts the processes, and returns when they are ready. */
    public interface Launch {
        void into(ProcessGroup group) throws IOException, InterruptedException;
    }

    /** A program that must be on the PATH, and the Debian packages that bring it. */
    public record Need(String program, String packages) {
        boolean isMet() {
            return Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                    .anyMatch(directory -> Files.isExecutable(Path.of(directory, program)));
        }
    }

    private final String contestant;
    private final List<Need> needs;
    private final Launch launch;

    /** Takes the product's name on the command line. */
    public Deployment(String contestant, List<Need> needs, Launch launch) {
        this.contestant = contestant;
        this.needs = needs;
        this.launch = launch;
    }

    /** Returns the product's name on the command line. */
    public String contestant() {
        return contestant;
    }

    /** Says how to install what it lacks, if anything. */
    public Optional<String> lack() {
        return needs.stream()
                .filter(need -> !need.isMet())
                .findFirst()
                .map(need -> "%s is not on the PATH; on Debian or Ubuntu: sudo apt-get install %s"
                        .formatted(need.program(), need.packages()));
    }

    void launch(ProcessGroup group) throws IOException, InterruptedException {
        launch.into(group);
    }
}
