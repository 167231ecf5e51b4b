package io.pgas.aeron.internal;

import io.pgas.PgasException;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** Starts a transport in a JVM of its own, connects it to itself, and prints how that went. */
final class StartupProgram {
    private StartupProgram() {}

    /** Takes a directory, a host, and optionally the most bytes that a file may have, from the start of the transport until that bites. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path parent = Path.of(arguments[0]);
        TransportProvider provider =
                ServiceLoader.load(TransportProvider.class).findFirst().orElseThrow();
        try (Transport transport =
                provider.start(new TransportProvider.Settings(arguments[1], 0, parent.resolve("aeron"), 0, 2))) {
            boolean isLimited = arguments.length > 2;
            if (isLimited) {
                limitFiles(arguments[2]);
            }
            Transport.Link link = transport.open(arguments[1] + ":" + transport.port());
            while (!link.trouble().isEmpty()) {
                transport.receive((_, _, _) -> {});
                transport.maintain();
                if (link.trouble().contains("cannot open") && isLimited) {
                    isLimited = false;
                    limitFiles("unlimited");
                    System.out.println("trouble: " + link.trouble());
                }
                transport.sleep(Long.MAX_VALUE);
            }
            System.out.println("connected");
        } catch (PgasException refusal) {
            System.out.println("refused: " + refusal.getMessage());
        }
    }

    private static void limitFiles(String bytes) throws IOException, InterruptedException {
        new ProcessBuilder("prlimit", "--pid=" + ProcessHandle.current().pid(), "--fsize=" + bytes + ":")
                .start()
                .waitFor();
    }
}
