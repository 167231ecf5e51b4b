package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.JsonLines;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Joins a service as a client, and prints one structure. It holds nothing in the heaps between pages, so a slow reader delays nobody. */
public final class DumpCommand implements Command {
    @Override
    public Syntax syntax() {
        return BackupFiles.addOptions(new Syntax(
                        "pgas dump",
                        "Prints one structure of a service as JSON Lines, while it goes on serving.",
                        "It takes a rank's or a client's settings. What it cannot decode, it prints in base64."))
                .operand("NAME", "The structure's name, as 'pgas status' shows it.");
    }

    @Override
    public int run(Arguments arguments) {
        String name = NamedStructure.operand(arguments);
        boolean isPiped = isOutputAPipe();
        // System.out would hide a failure to write, and encode as the locale says.
        try (RunningRank client = Startup.join(ServiceOptions.client(arguments));
                Writer out = new BufferedWriter(
                        new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8))) {
            Cluster cluster = client.structures();
            dump(Structure.listed(cluster, NamedStructure.find(cluster, name).descriptor()), out);
        } catch (IOException failure) {
            if (!isPiped) {
                throw new PgasException("cannot write the dump: " + BackupFiles.cause(failure), failure);
            }
        }
        return 0;
    }

    private static void dump(Structure structure, Writer out) throws IOException {
        Descriptor descriptor = structure.descriptor();
        String subject = Tables.printable(descriptor.toString());
        if (!descriptor.isReadable()) {
            throw new PgasException(subject + " is stored in format " + descriptor.format()
                    + ", which this release cannot read; dump it with the release that created it");
        }
        JsonLines lines = new JsonLines(descriptor);
        try {
            for (int rank = descriptor.placement().firstRank();
                    rank < descriptor.placement().endRank();
                    rank++) {
                if (structure.hasPartOn(rank)) {
                    descriptor.kind().contents().dump(structure, rank, item -> print(lines, item, out));
                }
            }
            // A destroyer may have dropped parts before the dump came to them.
            Registration now = structure.lookUp();
            if (now == null || now.stage() != Stage.LIVE || !now.descriptor().equals(descriptor)) {
                throw new IllegalStateException("it has been destroyed");
            }
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        } catch (PgasException | IllegalStateException failure) {
            throw new PgasException("the dump of " + subject + " is incomplete: " + failure.getMessage(), failure);
        }
    }

    private static void print(JsonLines lines, Item item, Writer out) {
        try {
            if (JsonLines.isShown(item)) {
                out.append(lines.line(item)).append('\n');
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A write to a pipe fails when its reader has had enough. The exception says so only in the locale's language. */
    private static boolean isOutputAPipe() {
        int typeBits = 0xF000;
        int pipe = 0x1000;
        int socket = 0xC000;
        try {
            int type = (int) Files.getAttribute(Path.of("/proc/self/fd/1"), "unix:mode") & typeBits;
            return type == pipe || type == socket;
        } catch (IOException unknown) {
            return false;
        }
    }
}
