package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;

/** Joins a service as a client, and destroys one structure. */
public final class DestroyCommand implements Command {
    @Override
    public Syntax syntax() {
        return BackupFiles.addOptions(
                        new Syntax(
                                "pgas destroy",
                                "Removes one structure of a service, with all that it holds.",
                                "It takes a rank's or a client's settings. Programs that have the structure open must open it again."))
                .operand("NAME", "The structure's name, as 'pgas status' shows it.");
    }

    @Override
    public int run(Arguments arguments) {
        String name = NamedStructure.operand(arguments);
        try (RunningRank client = Startup.join(ServiceOptions.client(arguments))) {
            Cluster cluster = client.structures();
            Descriptor descriptor = NamedStructure.find(cluster, name).descriptor();
            String subject = Tables.printable(descriptor.toString());
            try {
                if (descriptor.kind().toString().equals("lock")) {
                    // This waits until any holder has lost it, so that a new lock of the name is never held beside the
                    // old.
                    GlobalLock.open(client, name).destroy();
                } else {
                    Structure.listed(cluster, descriptor).destroy();
                }
            } catch (RankUnavailableException absent) {
                throw new PgasException(
                        subject + " may be partly destroyed: " + absent.getMessage()
                                + "; run this again when every rank can be reached",
                        absent);
            }
            System.out.println("destroyed " + subject);
        }
        return 0;
    }
}
