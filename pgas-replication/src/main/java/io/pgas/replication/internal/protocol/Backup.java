package io.pgas.replication.internal.protocol;

import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Entries;
import io.pgas.replication.internal.copy.Log;
import io.pgas.replication.internal.protocol.Acknowledgement.Verdict;
import java.nio.ByteBuffer;

/**
 * Makes a copy follow its primary.
 *
 * <p>Two entries with the same index and epoch are the same, and so are all before them. An entry is dropped only when the primary
 * has another in its place: one that is merely not known to have committed may be the last that is left of an acknowledged write.
 */
final class Backup {
    private Backup() {}

    /** Takes an append of the copy's own epoch. */
    static Acknowledgement follow(
            Copy copy, Sessions sessions, LongEntry longEntry, Append append, Parts parts, Environment environment) {
        if (append.has(Append.REFILL) && copy.identity() == append.identity()) {
            sessions.forgetAll();
            copy.startRefill(append.previous(), append.previousEpoch());
        }
        if (append.has(Append.REVOKE)) {
            copy.setLease(Long.MIN_VALUE);
        }
        if (!continues(copy, append)) {
            return new Acknowledgement(Verdict.DIFFERS, copy.identity(), copy.applied());
        }
        ByteBuffer entries = parts.entries();
        if (append.has(Append.PIECE)) {
            entries = longEntry.add(append.previous() + 1, entries);
        } else if (entries.hasRemaining()) {
            longEntry.discard();
        }
        if (entries == null) {
            return new Acknowledgement(Verdict.DIFFERS, copy.identity(), copy.applied());
        }
        long matched = appendEntries(copy, sessions, append.previous(), entries);
        copy.applyTo(Math.min(append.committed(), matched));
        copy.dropBefore(append.keepFrom());
        if (append.has(Append.HAS_SESSIONS) && matched == copy.log().last()) {
            sessions.readSnapshot(parts.sessions());
        }
        if (append.pagesFrom() != append.pagesTo()) {
            if (append.pagesFrom() != copy.filledTo() || append.committed() != copy.applied()) {
                return new Acknowledgement(Verdict.DIFFERS, copy.identity(), copy.applied());
            }
            copy.writePages(parts.pages(), append.pagesTo(), environment::newIdentity);
        }
        if (append.leaseNanos() > 0 && copy.identity() != 0) {
            copy.setLease(append.leaseStart() + append.leaseNanos());
        }
        return new Acknowledgement(
                sessions.isComplete() ? Verdict.MATCHES : Verdict.LACKS_SESSIONS, copy.identity(), matched);
    }

    /** The parts of an append, in their order. */
    record Parts(ByteBuffer entries, ByteBuffer sessions, ByteBuffer pages) {
        static Parts read(ByteBuffer in) {
            return new Parts(Append.readPart(in), Append.readPart(in), Append.readPart(in));
        }
    }

    /** What has been applied has committed, and so is in the log of every later primary. */
    private static boolean continues(Copy copy, Append append) {
        Log log = copy.log();
        return append.previous() <= copy.applied()
                || (append.previous() <= log.last() && log.epochAt(append.previous()) == append.previousEpoch());
    }

    private static long appendEntries(Copy copy, Sessions sessions, long previous, ByteBuffer entries) {
        Log log = copy.log();
        long index = previous;
        while (entries.hasRemaining()) {
            long epoch = Wire.getLong(entries);
            ByteBuffer entry = Append.readPart(entries);
            index++;
            if (index > copy.applied() && index <= log.last() && log.epochAt(index) != epoch) {
                sessions.forgetAll();
                copy.dropAfter(index - 1);
            }
            if (index > log.last()) {
                copy.append(epoch, entry);
                sessions.onAppended(index, Entries.note(entry), 0);
            }
        }
        return index;
    }
}
