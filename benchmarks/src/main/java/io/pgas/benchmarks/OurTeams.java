package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.FreshWork.Job;
import io.pgas.benchmarks.contest.Squad;
import io.pgas.benchmarks.contest.Team;
import io.pgas.benchmarks.players.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** pgas, with its default settings but for the route and a timeout that outlasts the rivals' turns. */
final class OurTeams {
    /** How ranks reach each other. */
    enum Link {
        MAPPED,
        AERON,
        AERON_AT_NETWORK_MTU,
        AERON_WITH_SECRET,
        AERON_WITH_SECRET_AT_NETWORK_MTU
    }

    /** The longest UDP payload that pgas sends to another host. */
    static final int NETWORK_MTU = 1408;

    /** The command builds the library if its sources have changed. */
    private static final Duration BUILDING = Duration.ofMinutes(5);

    private final List<String> jvmOptions;

    OurTeams(List<String> jvmOptions) {
        this.jvmOptions = jvmOptions;
    }

    /** Returns the ranks of a job. */
    Team job(Role role, int ranks, Link link, Integer... settings) {
        return new Team(contestant(link), List.of(), squad -> {
            Map<String, String> shared = environment(squad, ranks, link);
            Jvms.startPlayers(
                    squad, role, ranks, List.of(settings), jvmOptions, rank -> with(shared, "PGAS_RANK", rank));
        });
    }

    /** Returns a client and a service of one rank. */
    Team clientAndService(Role role, Link link, Integer... settings) {
        return new Team(contestant(link), List.of(), squad -> {
            Map<String, String> shared = with(environment(squad, 1, link), "PGAS_MODE", "service");
            Jvms.startPlayers(
                    squad,
                    role,
                    2,
                    List.of(settings),
                    jvmOptions,
                    index -> with(shared, "PGAS_RANK", index == 0 ? "client" : "0"));
        });
    }

    /** Returns a team without processes, for jobs that {@link #launched} starts. */
    static Team launcher() {
        return new Team(
                "pgas",
                List.of(),
                squad -> squad.run(List.of(Checkout.COMMAND.toString(), "--version"), Map.of(), BUILDING));
    }

    /** Returns a job as a user starts it. */
    static Job launched(int ranks, String... program) {
        List<String> command =
                new ArrayList<>(List.of(Checkout.COMMAND.toString(), "run", "-n", Integer.toString(ranks)));
        command.addAll(List.of(program));
        return squad -> squad.run(command, Map.of("PGAS_DIR", squad.directory().toString()), Squad.PATIENCE);
    }

    static Map<String, String> environment(Squad squad, int ranks, Link link) throws IOException {
        Map<String, String> environment = Map.of(
                "PGAS_CLUSTER",
                "benchmark",
                "PGAS_DIR",
                squad.directory().toString(),
                "PGAS_SIZE",
                Integer.toString(ranks),
                "PGAS_TIMEOUT",
                "1h",
                "PGAS_TRANSPORT",
                link == Link.MAPPED ? "shm" : "aeron");
        return switch (link) {
            case MAPPED, AERON -> environment;
            case AERON_AT_NETWORK_MTU -> with(environment, "PGAS_MTU", NETWORK_MTU);
            case AERON_WITH_SECRET -> with(environment, "PGAS_SECRET_FILE", writeSecret(squad));
            case AERON_WITH_SECRET_AT_NETWORK_MTU ->
                with(environment(squad, ranks, Link.AERON_WITH_SECRET), "PGAS_MTU", NETWORK_MTU);
        };
    }

    private static String contestant(Link link) {
        return switch (link) {
            case MAPPED, AERON, AERON_WITH_SECRET -> "pgas";
            case AERON_AT_NETWORK_MTU, AERON_WITH_SECRET_AT_NETWORK_MTU -> "pgas-" + NETWORK_MTU;
        };
    }

    private static Path writeSecret(Squad squad) throws IOException {
        Path file = Files.createFile(
                squad.directory().resolve("secret"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        return Files.writeString(file, UUID.randomUUID().toString());
    }

    private static Map<String, String> with(Map<String, String> environment, String name, Object value) {
        Map<String, String> extended = new HashMap<>(environment);
        extended.put(name, value.toString());
        return extended;
    }
}
