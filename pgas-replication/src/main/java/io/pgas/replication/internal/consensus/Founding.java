package io.pgas.replication.internal.consensus;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.consensus.VoterLink.Kind;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How a holder that belongs to no service finds its own, or founds it.
 *
 * <p>Only rank 0 founds, and only when every founding rank has reported that it belongs to none and has no data. So holders that come
 * back empty, however many, never found a second service beside one that another rank remembers.
 */
final class Founding {
    /**
     * What a holder says of itself: its voter, 1 if it has data (u8), and the founding agreement of its service, if it has one.
     */
    record Report(Voter voter, boolean hasData, @Nullable Agreement founding) {
        ByteBuffer encode() {
            MessageBuilder out = voter.write(new MessageBuilder()).putByte(hasData ? 1 : 0);
            return (founding == null ? out : founding.write(out)).build();
        }

        static Report read(ByteBuffer in) {
            return new Report(Voter.read(in), Wire.getByte(in) != 0, in.hasRemaining() ? Agreement.read(in) : null);
        }
    }

    private final int founders;
    private final VoterLink link;

    /** Says what the service is waiting for. */
    private String obstacle = "";

    Founding(int founders, VoterLink link) {
        this.founders = founders;
        this.link = link;
    }

    String obstacle() {
        return obstacle;
    }

    /** Asks every founding rank once. Returns the service's first agreement, or null if there is none yet. */
    @Nullable
    Agreement attempt(Report own) {
        List<Report> reports = new ArrayList<>();
        List<Integer> silent = new ArrayList<>();
        for (int rank = 0; rank < founders; rank++) {
            try {
                reports.add(
                        rank == own.voter.rank() ? own : Report.read(link.call(rank, Kind.REPORT, Wire.allocate(0))));
                if (reports.getLast().founding != null) {
                    return reports.getLast().founding;
                }
            } catch (IOException absent) {
                silent.add(rank);
            }
        }
        List<Voter> voters = reports.stream().map(Report::voter).toList();
        if (!silent.isEmpty()) {
            obstacle = "a service with three copies needs all its ranks at its first start, and " + silent
                    + " have not answered";
        } else if (reports.stream().anyMatch(Report::hasData)) {
            obstacle =
                    "its ranks have copies, but none has the log of their agreements; restore the service from a backup";
        } else if (voters.stream().map(Voter::host).distinct().count() < ShardConfig.COPIES) {
            obstacle =
                    "three copies take three hosts, each with a PGAS_DIR of its own; spread the ranks, or set PGAS_COPIES=1";
        } else if (own.voter.rank() == 0) {
            return Agreement.found(UUID.randomUUID(), voters);
        }
        return null;
    }
}
