package io.pgas.replication.internal.protocol;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answers that a shard's callers may still ask for, as of the end of a copy's log. Entries keep it up to date through their notes.
 *
 * <pre>
 * note:  nothing  |  OPEN, the session that this ends:8  |  END, session:8  |  ANSWERS, session:8, its answers
 * a session's answers:  the last that its caller has:8 | the sequence of the last:8 | count:4 | that many, each after its length:4
 * </pre>
 *
 * <p>This is not stored. A session is either known in full or not at all, and one that is not known is refused, so a copy that has
 * restarted is safe. It gets the table back from its primary.
 */
final class Sessions {
    private static final byte OPEN = 0;
    private static final byte END = 1;
    private static final byte ANSWERS = 2;

    /** A snapshot leaves out the sessions that would take it beyond this. */
    private static final int MOST_SNAPSHOT_BYTES = 24 << 20;

    /** One caller's numbered calls. */
    static final class Session {
        /** The answers after {@link #answered}, in order, from {@link #start} on. */
        private final ArrayList<byte[]> answers = new ArrayList<>(1);

        private int start;
        private long answered;
        private long keptBytes;

        /** The last call that an entry tells of. Later ones changed nothing, and only this primary has run them. */
        private long logged;

        long lastUsed;

        long answered() {
            return answered;
        }

        long last() {
            return answered + answers.size() - start;
        }

        byte[] answer(long sequence) {
            return answers.get(start + (int) (sequence - answered - 1));
        }

        /** Returns the length of the answers that the caller may still lack. */
        long keptBytes() {
            return keptBytes;
        }

        /** Makes sure that the next {@link #add} needs no memory. */
        void reserveAnswer() {
            answers.ensureCapacity(answers.size() + 1);
        }

        void add(byte[] answer) {
            answers.add(answer);
            keptBytes += answer.length;
        }

        void markLogged() {
            logged = last();
        }

        /** Forgets the answers that the caller has. It may have some from a primary that changed nothing for them. */
        void acknowledge(long sequence) {
            if (sequence > answered) {
                for (long left = Math.min(sequence, last()) - answered; left > 0; left--) {
                    keptBytes -= answers.get(start++).length;
                }
                answered = sequence;
                if (2 * start >= answers.size()) {
                    answers.subList(0, start).clear();
                    start = 0;
                }
            }
        }

        private void dropAfter(long sequence) {
            while (last() > Math.max(sequence, answered)) {
                keptBytes -= answers.removeLast().length;
            }
        }

        /** Writes the answers after {@code after} up to {@code through}, and then perhaps one more. */
        private void write(MessageBuilder out, long after, long through, byte @Nullable [] next) {
            long first = Math.max(after, answered);
            long end = Math.max(through, first);
            int extra = next == null ? 0 : 1;
            out.putLong(answered).putLong(end + extra).putInt((int) (end - first) + extra);
            for (long sequence = first + 1; sequence <= end; sequence++) {
                out.putInt(answer(sequence).length).put(answer(sequence), 0, answer(sequence).length);
            }
            if (next != null) {
                out.putInt(next.length).put(next, 0, next.length);
            }
        }

        private void read(ByteBuffer in) {
            acknowledge(Wire.getLong(in));
            logged = Wire.getLong(in);
            int count = Wire.getInt(in);
            for (long sequence = logged - count + 1; sequence <= logged; sequence++) {
                byte[] answer = Wire.getBytes(in);
                Wire.require(sequence <= last() + 1, "a session's sequence");
                if (sequence > last()) {
                    add(answer);
                }
            }
        }
    }

    private final Map<Long, Session> byId = new HashMap<>();
    private boolean complete;

    @Nullable
    Session find(long id) {
        return byId.get(id);
    }

    /** Tells whether this has every session that its primary has. */
    boolean isComplete() {
        return complete;
    }

    void forgetAll() {
        byId.clear();
        complete = false;
    }

    /** Starts an epoch as the primary: from now on this table is what counts. */
    void onLeading(long now) {
        complete = true;
        byId.values().forEach(session -> session.lastUsed = now);
    }

    /** Drops the answers that no entry has. They may have been worked out after another primary had begun. */
    void onDeposed() {
        byId.values().forEach(session -> session.dropAfter(session.logged));
    }

    List<Long> idleSince(long time) {
        return byId.entrySet().stream()
                .filter(entry -> entry.getValue().lastUsed < time)
                .map(Map.Entry::getKey)
                .toList();
    }

    static void noteOpen(MessageBuilder note, long ended) {
        note.putByte(OPEN).putLong(ended);
    }

    static void noteEnd(MessageBuilder note, long id) {
        note.putByte(END).putLong(id);
    }

    /** Notes a call's answer, after those of the calls before it that changed nothing and so have no entry of their own. */
    static void noteAnswer(MessageBuilder note, long id, Session session, byte[] answer) {
        session.write(note.putByte(ANSWERS).putLong(id), session.logged, session.last(), answer);
    }

    /** Takes the note of an entry that has just been appended. A session is named by the index of the entry that opened it. */
    void onAppended(long index, ByteBuffer note, long now) {
        if (!note.hasRemaining()) {
            return;
        }
        int kind = Wire.getByte(note);
        long id = Wire.getLong(note);
        if (kind == ANSWERS) {
            Session session = byId.get(id);
            if (session != null) {
                session.read(note);
            }
            return;
        }
        byId.remove(id);
        if (kind == OPEN) {
            Session opened = new Session();
            opened.lastUsed = now;
            byId.put(index, opened);
        }
    }

    /** Writes what the entries so far say of each session. */
    void writeSnapshot(MessageBuilder out) {
        long limit = (long) out.length() + MOST_SNAPSHOT_BYTES;
        byId.forEach((id, session) -> {
            if (out.length() + session.keptBytes <= limit) {
                session.write(out.putLong(id), 0, session.logged, null);
            }
        });
    }

    void readSnapshot(ByteBuffer in) {
        forgetAll();
        while (in.hasRemaining()) {
            long id = Wire.getLong(in);
            Session session = new Session();
            session.read(in);
            byId.put(id, session);
        }
        complete = true;
    }
}
