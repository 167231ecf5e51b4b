package io.pgas.internal.cluster;

import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a member knows of how many copies its service keeps. It only ever learns more: first the number, and then the service's id.
 *
 * @param count 1 or 3; or 0 in a client, or a rank that has come empty, until it has found out
 * @param id with three copies, the number that was drawn at the founding, or 0 until that is known; while the count is open, the
 *     number of a rank's directory
 */
public record Copies(int count, long id) {
    public static final Copies ONE = new Copies(1, 0);

    private static final int FEWEST_HOSTS = 3;

    public static Copies open(long host) {
        return new Copies(0, host);
    }

    public static Copies three(long service) {
        return new Copies(3, service);
    }

    /** Decides for a new service, given those of its ranks that have appeared, none of which knows. Null if it is too early. */
    static @Nullable Copies ofNewService(List<Copies> appeared, int size) {
        long hosts = appeared.stream().map(Copies::id).distinct().count();
        if (hosts + size - appeared.size() < FEWEST_HOSTS) {
            return ONE;
        }
        return appeared.size() == size ? three(0) : null;
    }

    public boolean isOpen() {
        return count == 0;
    }

    public boolean isReplicated() {
        return count > 1;
    }

    /** Does without {@code equals}: linking a record's generated methods would add a tenth to a job's start. */
    boolean isInRange() {
        return isOpen() || (count == 1 && id == 0) || count == 3;
    }

    /** Tells whether this is what a member with {@code earlier} has come to know since. */
    boolean follows(Copies earlier) {
        return earlier.isOpen() ? !isOpen() : earlier.isReplicated() && earlier.id == 0 && isReplicated() && id != 0;
    }

    /** Tells whether two members cannot be of the same service. */
    boolean contradicts(Copies other) {
        return !isOpen() && !other.isOpen() && (count != other.count || (id != other.id && id != 0 && other.id != 0));
    }

    @Override
    public String toString() {
        return isReplicated()
                ? "three copies" + (id == 0 ? "" : " (id " + HexFormat.of().toHexDigits(id) + ")")
                : "one copy";
    }
}
