package io.pgas.internal.cluster;

import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.wire.Wire;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who a rank is and where it listens. Little-endian; a text is its length (u16) and its UTF-8 bytes.
 *
 * <pre>
 * every version:  length of the record (u16), protocol version (u16), address (text)
 * version 2:      cluster (text), rank (i32), size (i32), incarnation (i64), UUID (2 x i64), 1 if a service (u8),
 *                 epoch (u16), number of nonces (u8), nonces (i32 each), copies (u8), their id (i64)
 * </pre>
 *
 * Bytes after the known fields are skipped, so fields can be added without a new version.
 *
 * @param address {@code host:port}, or empty if the rank does not listen
 * @param rank -1 for a client; {@code size} or more for a holder that has joined a replicated service
 * @param size 0 from a client that was not told it
 * @param uuid the identity of the rank's heap, or of one run of a client
 * @param epoch see {@link HeapId}
 * @param nonces see {@link Lineage}
 */
public record RankRecord(
        String address,
        String cluster,
        int rank,
        int size,
        long incarnation,
        UUID uuid,
        boolean service,
        int epoch,
        List<Integer> nonces,
        Copies copies) {
    private static final int PROTOCOL_VERSION = 2;
    public static final int MAX_ENCODED_BYTES = 480;

    /** A record of another protocol version, of which only the address can be read. */
    public static final class OtherVersionException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        private final String address;

        OtherVersionException(String address, int version) {
            super("one side speaks protocol version " + version + " and the other version " + PROTOCOL_VERSION
                    + "; run the same release of pgas on every rank");
            this.address = address;
        }

        public String address() {
            return address;
        }
    }

    /** Describes a rank that has never lost a heap. */
    public RankRecord(
            String address, String cluster, int rank, int size, long incarnation, UUID uuid, boolean service) {
        this(address, cluster, rank, size, incarnation, uuid, service, 0, List.of());
    }

    /** Describes a rank that keeps no copies. */
    public RankRecord(
            String address,
            String cluster,
            int rank,
            int size,
            long incarnation,
            UUID uuid,
            boolean service,
            int epoch,
            List<Integer> nonces) {
        this(address, cluster, rank, size, incarnation, uuid, service, epoch, nonces, Copies.ONE);
    }

    public RankRecord withCopies(Copies known) {
        return new RankRecord(address, cluster, rank, size, incarnation, uuid, service, epoch, nonces, known);
    }

    public boolean replicated() {
        return copies.isReplicated();
    }

    /** Tells whether both are of one run of a process, which may have learned of its service in between. */
    public boolean isSameStart(@Nullable RankRecord other) {
        return other != null && withCopies(other.copies).equals(other);
    }

    /** Tells whether this is later than another record of the same heap. */
    public boolean follows(RankRecord earlier) {
        return incarnation == earlier.incarnation ? copies.follows(earlier.copies) : incarnation > earlier.incarnation;
    }

    public RankRecord at(String listening) {
        return new RankRecord(listening, cluster, rank, size, incarnation, uuid, service, epoch, nonces, copies);
    }

    public long heapId() {
        return HeapId.of(uuid, epoch);
    }

    public Lineage lineage() {
        return new Lineage(uuid, incarnation, nonces);
    }

    /** Returns how many ranks there can be. */
    public int mostRanks() {
        return size == 0 || service ? PointerLayout.MAX_RANKS : size;
    }

    public RankRecord withSize(int learned) {
        return new RankRecord(address, cluster, rank, learned, incarnation, uuid, service, epoch, nonces, copies);
    }

    public byte[] encode() {
        ByteBuffer buffer = Wire.allocate(MAX_ENCODED_BYTES).putShort((short) 0).putShort((short) PROTOCOL_VERSION);
        Wire.putText(buffer, address);
        Wire.putText(buffer, cluster);
        buffer.putInt(rank).putInt(size).putLong(incarnation);
        buffer.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
        buffer.put((byte) (service ? 1 : 0)).putShort((short) epoch).put((byte) nonces.size());
        nonces.forEach(buffer::putInt);
        buffer.put((byte) copies.count()).putLong(copies.id());
        buffer.putShort(0, (short) buffer.position());
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    /** Reads one record from a little-endian buffer, or throws IllegalArgumentException. */
    public static RankRecord decode(ByteBuffer source) {
        try {
            int length = Short.toUnsignedInt(source.getShort()) - Short.BYTES;
            ByteBuffer fields = source.slice(source.position(), length).order(source.order());
            source.position(source.position() + length);
            int version = Short.toUnsignedInt(fields.getShort());
            String address = Wire.getText(fields);
            if (!address.isEmpty() && HostAndPort.parse(address).port() == 0) {
                throw new IllegalArgumentException("a rank's address has no port");
            }
            if (version != PROTOCOL_VERSION) {
                throw new OtherVersionException(address, version);
            }
            RankRecord record = new RankRecord(
                    address,
                    Wire.getText(fields),
                    fields.getInt(),
                    fields.getInt(),
                    fields.getLong(),
                    new UUID(fields.getLong(), fields.getLong()),
                    fields.get() != 0,
                    Short.toUnsignedInt(fields.getShort()),
                    getNonces(fields),
                    fields.hasRemaining() ? new Copies(fields.get(), fields.getLong()) : Copies.ONE);
            if (!record.isInRange()) {
                throw new IllegalArgumentException("a rank's record has a field out of range");
            }
            return record;
        } catch (BufferUnderflowException | IndexOutOfBoundsException cutShort) {
            throw new IllegalArgumentException("a rank's record is cut short", cutShort);
        }
    }

    /** Says why a peer does not belong with this rank, or returns null if it does. */
    public @Nullable String disagreement(RankRecord peer) {
        boolean sizesFit = size == peer.size || size == 0 || peer.size == 0;
        if (cluster.equals(peer.cluster) && sizesFit && service == peer.service) {
            return copies.contradicts(peer.copies)
                    ? describeCopies() + ", but " + peer.describeCopies() + "; restart a client that has outlived"
                            + " its service, remove a rank's old files with 'pgas clean', and give all ranks the same PGAS_COPIES"
                    : null;
        }
        return describeCluster() + " is not " + peer.describeCluster()
                + "; check PGAS_CLUSTER, PGAS_SIZE, PGAS_MODE and PGAS_SEEDS";
    }

    private static List<Integer> getNonces(ByteBuffer fields) {
        Integer[] nonces = new Integer[Byte.toUnsignedInt(fields.get())];
        Arrays.setAll(nonces, _ -> fields.getInt());
        return List.of(nonces);
    }

    private String describeCopies() {
        return (rank < 0 ? "the client" : "rank " + rank) + " at " + address + " is of a service with " + copies;
    }

    private String describeCluster() {
        return "the " + (service ? "service" : "job") + " '" + cluster + (size == 0 ? "'" : "' of " + size + " ranks")
                + " at " + address;
    }

    private boolean isInRange() {
        return size >= 0
                && size <= PointerLayout.MAX_RANKS
                && rank >= -1
                && rank < (replicated() && size > 0 ? PointerLayout.MAX_RANKS : size)
                && copies.isInRange()
                && incarnation >= 1
                && nonces.size() <= Lineage.REMEMBERED
                && cluster.length() <= 100
                && cluster.chars().allMatch(letter -> letter > ' ' && letter < 127);
    }
}
