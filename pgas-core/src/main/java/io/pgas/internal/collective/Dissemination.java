package io.pgas.internal.collective;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.internal.collective.Signature.Kind;
import io.pgas.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The pattern of messages that every collective starts with (Hensgen, Finkel and Manber, 1988): in round k a member sends to the one
 * 2^k after it and hears from the one 2^k before. After ceil(log2 N) rounds each has heard, indirectly, from all.
 *
 * <p>Because the pattern is always the same, members that made different calls still get through it together. Each message carries
 * the least and the greatest {@link Signature} seen, so all of them find out, throw, and can go on to the next collective. A member
 * that cannot start, for a bad argument or for lack of memory, takes part with a signature that says so. Results are written only
 * afterwards, and what happens then depends on the signature alone, so that it is the same everywhere.
 *
 * <pre>
 * message:  least signature, greatest signature, each with its rank in its low 10 bits; then the payload, if that always fits
 * </pre>
 */
final class Dissemination {
    private static final int LEAST = 0;
    private static final int GREATEST = 1;
    private static final int PAYLOAD = 2;
    static final int MOST_INLINE_WORDS = Inboxes.MESSAGE_WORDS - PAYLOAD;
    private static final int RANK_BITS = 10;

    private enum Stage {
        /** The others expect this member's first round next, and nothing else from it. */
        PREPARING,
        UNDER_WAY,
        ENDED
    }

    private final Mailbox mailbox;
    private final Channel channel;
    private final Members members;
    private final Memory memory;
    private final int rank;
    private final long[] message = new long[Inboxes.MESSAGE_WORDS];
    private final Scratch outgoing = new Scratch();
    private final Scratch incoming = new Scratch();

    private Stage stage = Stage.ENDED;
    private boolean usesChannel;

    Dissemination(Mailbox mailbox, Channel channel) {
        this.mailbox = mailbox;
        this.channel = channel;
        this.members = mailbox.members;
        this.memory = mailbox.memory;
        this.rank = members.clusterRank(members.rank());
    }

    /** Starts a collective, which {@link #end} or {@link #abandon} must follow. */
    void begin() {
        stage = Stage.ENDED;
        mailbox.checkUnbroken();
        stage = Stage.PREPARING;
        usesChannel = false;
    }

    /** Prepares the channel for transfers of so many bytes. Every member calls this alike, just before the rounds. */
    void reserve(long bytes) {
        stage = Stage.PREPARING;
        usesChannel = true;
        if (members.size() > 1) {
            channel.propose(bytes);
        }
    }

    /** Runs the rounds without data, and throws if the members' signatures differ. */
    void agree(long signature) {
        runRounds(signature, null);
    }

    /** Does the same and carries out an exchange, in the same messages if it is short enough. */
    void run(long signature, Exchange exchange) {
        int mostWords = exchange.mostWords();
        if (mostWords <= MOST_INLINE_WORDS) {
            runRounds(signature, exchange);
            return;
        }
        reserve((long) mostWords * Long.BYTES);
        outgoing.reserve(mostWords);
        incoming.reserve(mostWords);
        agree(signature);
        for (int distance = 1; distance < members.size(); distance *= 2) {
            long bytes = (long) exchange.words(distance) * Long.BYTES;
            exchange.pack(distance, outgoing.words, 0);
            channel.exchange(
                    members.after(distance),
                    outgoing.segment,
                    0,
                    bytes,
                    members.before(distance),
                    incoming.segment,
                    0,
                    bytes,
                    Channel.COPY);
            exchange.unpack(distance, incoming.words, 0);
        }
    }

    /** Ends a collective, once this member's messages have arrived. */
    void end() {
        mailbox.complete();
        stage = Stage.ENDED;
    }

    /** Sees to it that no member waits in vain for one that is about to throw. */
    void abandon(Throwable failure) {
        if (stage == Stage.PREPARING) {
            boolean noRoom = failure instanceof OutOfGlobalMemoryException || failure instanceof OutOfMemoryError;
            try {
                channel.settle(false);
                agree(Signature.of(noRoom ? Kind.OUT_OF_MEMORY : Kind.BAD_ARGUMENT, rank));
                end();
            } catch (PgasException | IllegalStateException secondary) {
                // The others' calls differ from this one, as intended; a lost rank is met again by the next collective.
                giveUpUnlessEnded(secondary);
            }
        } else {
            giveUpUnlessEnded(failure);
        }
    }

    private void giveUpUnlessEnded(Throwable failure) {
        if (stage != Stage.ENDED) {
            stage = Stage.ENDED;
            mailbox.giveUp(failure, usesChannel);
            channel.close();
        }
    }

    private void runRounds(long signature, @Nullable Exchange exchange) {
        stage = Stage.UNDER_WAY;
        long sequence = mailbox.nextSequence();
        long least = signature << RANK_BITS | rank;
        long greatest = least;
        for (int round = 0, distance = 1; distance < members.size(); round++, distance *= 2) {
            int words = PAYLOAD;
            message[LEAST] = least;
            message[GREATEST] = greatest;
            if (exchange != null) {
                words += exchange.words(distance);
                exchange.pack(distance, message, PAYLOAD);
            }
            mailbox.deliver(members.after(distance), round, message, words);

            long inbox = mailbox.address + Inboxes.inbox(round, sequence);
            mailbox.await(members.before(distance), inbox, sequence);
            // If the sender made another call, the payload is arbitrary, and never gets further than scratch memory.
            for (int index = 0; index < words; index++) {
                message[index] = memory.getLongPlain(inbox + Inboxes.MESSAGE + (long) index * Long.BYTES);
            }
            least = Math.min(least, message[LEAST]);
            greatest = Math.max(greatest, message[GREATEST]);
            if (exchange != null) {
                exchange.unpack(distance, message, PAYLOAD);
            }
        }
        boolean agreed = least >>> RANK_BITS == greatest >>> RANK_BITS;
        channel.settle(agreed);
        if (!agreed) {
            end();
            long other = greatest >>> RANK_BITS == signature ? least : greatest;
            throw Signature.disagreement(rank, signature, (int) other & ((1 << RANK_BITS) - 1), other >>> RANK_BITS);
        }
    }
}
