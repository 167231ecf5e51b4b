package io.pgas.stress.spring;

import io.pgas.stress.spring.Findings.Promise;
import io.pgas.testing.Child;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One process of the application in release/spring-consumer. */
final class Instance {
    final Child process;
    private final int version;
    private URI address;
    private long firstEventOwed;

    /** Starts it with {@code java -jar}, and with no JVM option but those that make it start cheaply. */
    Instance(int version, Map<String, String> variables, List<String> arguments) {
        List<String> command =
                new ArrayList<>(List.of(java(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
        command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"));
        command.add("-Dspring.backgroundpreinitializer.ignore=true");
        command.addAll(List.of("-jar", jar(version).toString()));
        command.addAll(arguments);
        ProcessBuilder builder = Child.builder(command);
        builder.environment().putAll(variables);
        this.version = version;
        this.process = Child.start("version " + version, builder);
    }

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    static Path jar(int version) {
        return Path.of("../release/spring-consumer/v" + version + "/target/shop.jar");
    }

    void awaitReady() {
        address = URI.create("http://127.0.0.1:" + process.awaitLine("ready"));
    }

    URI uri(String path) {
        return address.resolve(path);
    }

    void owesEventsFrom(long number) {
        firstEventOwed = number;
    }

    List<Long> heard() {
        return process.output().stream()
                .filter(line -> line.startsWith("heard "))
                .map(line -> Long.valueOf(line.substring("heard ".length())))
                .toList();
    }

    /** Once it has exited: it has heard each event once and in order, from its start up to this one at least. */
    void check(long lastEventOwed, Findings findings) {
        List<Long> heard = heard();
        long first = Math.min(firstEventOwed, heard.isEmpty() ? firstEventOwed : heard.getFirst());
        long last = Math.max(lastEventOwed, heard.isEmpty() ? 0 : heard.getLast());
        findings.expect(
                Promise.EVERY_EVENT_IS_HEARD,
                LongStream.rangeClosed(first, last).boxed().toList(),
                heard,
                toString());
        List<String> warnings = Stream.concat(
                        process.errors().lines(),
                        process.output().stream().filter(line -> line.matches(".* (WARN|ERROR) .*")))
                .toList();
        findings.expect(Promise.NOTHING_IS_WARNED_OF, List.of(), warnings, toString());
    }

    @Override
    public String toString() {
        return "version " + version + " (process " + process.pid() + ")";
    }
}
