package io.pgas.internal.host;

import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashSet;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code contact}, in which a holder tells the clients on its host how to reach its service: the seeds, and where the secret
 * is. Their writes need the network, though they were given no more than the directory. Only the holder's user can read it.
 */
public final class HolderContact {
    private static final String FILE_NAME = "contact";

    private HolderContact() {}

    public static void write(Path directory, Settings holder) throws IOException {
        Set<String> seeds = new LinkedHashSet<>();
        Stream.concat(holder.seeds().stream(), Stream.of(holder.advertised(holder.bind())))
                .filter(seed -> seed.port() != 0)
                .forEach(seed -> seeds.add(seed.toString()));
        Properties contact = new Properties();
        contact.setProperty("seeds", String.join(",", seeds));
        contact.setProperty("insecure", Boolean.toString(holder.allowInsecure()));
        if (holder.secretFile() != null) {
            contact.setProperty("secret", holder.secretFile().toAbsolutePath().toString());
        }
        Path unfinished = directory.resolve("rank-" + holder.rank() + ".contact.new");
        try (Writer out = Files.newBufferedWriter(unfinished)) {
            contact.store(out, null);
        }
        Files.move(unfinished, directory.resolve(FILE_NAME), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Withdraws it, since the service has turned out to keep one copy. */
    public static void remove(Path directory) throws IOException {
        Files.deleteIfExists(directory.resolve(FILE_NAME));
    }

    /** Returns a client's settings with the network added, or null if it needs or wants none. */
    public static @Nullable Settings complete(Path directory, Settings client) {
        Path path = directory.resolve(FILE_NAME);
        if (client.networked() || client.transport() == PgasConfig.Transport.SHM || !Files.exists(path)) {
            return null;
        }
        Properties contact = new Properties();
        try (Reader in = Files.newBufferedReader(path)) {
            contact.load(in);
            String secret = contact.getProperty("secret");
            return client.withNetwork(
                    Stream.of(contact.getProperty("seeds", "").split(","))
                            .filter(seed -> !seed.isEmpty())
                            .map(HostAndPort::parseWithPort)
                            .toList(),
                    secret == null ? null : Path.of(secret),
                    Boolean.parseBoolean(contact.getProperty("insecure")));
        } catch (NoSuchFileException withdrawn) {
            return null;
        } catch (IOException | IllegalArgumentException failure) {
            throw new PgasException("cannot read " + path + " (" + failure.getMessage() + "); set PGAS_SEEDS", failure);
        }
    }
}
