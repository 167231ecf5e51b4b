package io.pgas.internal.secure;

import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.config.Settings;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.Transport.Link;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lets through only frames from holders of the secret, each at most once, and hides their contents. Every link, which is one
 * direction between two processes, has a key of its own from a {@link Handshake}.
 *
 * <p>A link in use repeats its offer twice a second. The receiver's answer stays the same until it restarts or forgets the link;
 * then the answer brings a new key. What was sealed in between is lost, which the protocol above already copes with. A link's
 * counter never starts again, so no order of answers can make it use a nonce twice.
 *
 * <p>While the secret is being changed a process accepts several, and answers an offer under the one that it came with. A link offers
 * the secret in use, and after an offer without an answer the next, so it works while its ends have any in common. Its old key serves
 * until a new one is agreed. The keys from a secret that is dropped end at once, in both directions.
 *
 * <p>A frame that fails its check gets no answer but a {@link Rejection}.
 */
public final class SecureTransport extends GuardingTransport {
    private static final int MOST_FRAME_BYTES = 64 << 10;
    private static final long FIRST_RETRY_NANOS = 5_000_000;
    private static final long OFFER_PERIOD_NANOS = 500_000_000;

    /** Far below the amount at which GCM's bounds weaken. A frame counts as a kibibyte more than it is. */
    private static final long BYTES_PER_KEY = 64L << 30;

    private final String ownAddress;
    private final LongSupplier clock;
    private final long bytesPerKey;
    private final SecureRandom random = new SecureRandom();
    private final SecretSource source;
    private final SharedLinks links;
    private final Senders senders;
    private final Map<UUID, SecureLink> byNonce = new HashMap<>();
    private final Opener opener = new Opener();
    private final ByteBuffer sealed = Wire.allocate(MOST_FRAME_BYTES);
    private Secrets secrets;

    /** One for each secret, by preference. */
    private List<Handshake> handshakes;

    private @Nullable SecureLink lastSealed;
    private long lastSweep;

    SecureTransport(Transport inner, SecretSource source, String ownAddress, LongSupplier clock, long bytesPerKey) {
        super(inner);
        this.ownAddress = ownAddress;
        this.clock = clock;
        this.bytesPerKey = bytesPerKey;
        this.source = source;
        this.secrets = source.current();
        this.handshakes = handshakesFor(secrets);
        this.links = new SharedLinks(inner);
        this.senders = new Senders(this::newNonce);
        this.lastSweep = clock.getAsLong();
        // Loading the cipher reads files, which must not be left to an application thread that may be interrupted.
        UUID nonce = newNonce();
        new FrameCipher(nonce, handshakes.getFirst().linkKey(nonce, nonce)).seal(1, new byte[1], 0, 1, sealed);
    }

    /** Returns what keeps strangers off a transport: the secret, whose file it reads and follows, or else a check of each peer's user. */
    public static UnaryOperator<Transport> protection(Settings settings, String boundHost) {
        Function<Transport, String> ownAddress = inner ->
                settings.advertised(new HostAndPort(boundHost, inner.port())).toString();
        Path file = settings.secretFile();
        if (file == null) {
            Admission admission = settings.allowInsecure() ? Admission.ANYBODY : Admission.sameUser();
            return inner -> new StampedTransport(
                    inner, admission, ownAddress.apply(inner), System::nanoTime, new SecureRandom()::nextLong);
        }
        SecretWatcher watcher = new SecretWatcher(file);
        return inner -> {
            Transport secure =
                    new SecureTransport(inner, watcher, ownAddress.apply(inner), System::nanoTime, BYTES_PER_KEY);
            watcher.start();
            return secure;
        };
    }

    @Override
    public Link open(String address) {
        return new SecureLink(address);
    }

    @Override
    public int receive(Receiver receiver) {
        followSecrets();
        opener.receiver = receiver;
        int work = inner.receive(opener);
        if (work == 0) {
            prepareCiphers();
        }
        return work;
    }

    @Override
    public int maintain() {
        int work = inner.maintain();
        long now = clock.getAsLong();
        if (now - lastSweep > OFFER_PERIOD_NANOS) {
            lastSweep = now;
            senders.forgetIdle(now);
        } else if (!links.hasAnswersWaiting()) {
            return work;
        }
        links.maintain(now);
        answersWaiting = links.hasAnswersWaiting();
        return work + inner.transmit();
    }

    @Override
    public void close() {
        try (source) {
            super.close();
        }
    }

    int knownSenders() {
        return senders.count();
    }

    @SuppressWarnings("ReferenceEquality") // The source keeps its instance until the secrets change.
    private void followSecrets() {
        Secrets latest = source.current();
        if (latest != secrets) {
            handshakes = handshakesFor(latest);
            senders.retain(latest);
            byNonce.values().forEach(link -> link.onChangeTo(latest));
            secrets = latest;
        }
    }

    private static List<Handshake> handshakesFor(Secrets secrets) {
        return secrets.byPreference().stream().map(Handshake::new).toList();
    }

    /** Uses a moment with nothing to do for work that would otherwise delay the next round trip. */
    private void prepareCiphers() {
        senders.prepare();
        SecureLink link = lastSealed;
        if (link != null && link.seal != null) {
            link.seal.prepareToSeal(link.counter + 1);
        }
        lastSealed = null;
    }

    private UUID newNonce() {
        return new UUID(random.nextLong(), random.nextLong());
    }

    private final class Opener implements Receiver {
        private final byte[] plain = new byte[MOST_FRAME_BYTES];
        private Receiver receiver = (_, _, _) -> {};
        private boolean proven;

        @Override
        public void onFrame(byte[] bytes, int offset, int length) {
            int plainLength =
                    length > 0 && bytes[offset] == FrameCipher.SEALED ? senders.open(bytes, offset, length, plain) : -1;
            proven = plainLength >= 0;
            if (proven) {
                receiver.onFrame(plain, 0, plainLength);
            } else if (!onHandshake(bytes, offset, length)) {
                refused++;
            }
        }

        @Override
        public boolean knowsMembers() {
            return true;
        }

        @Override
        public boolean vouchesForLastFrame() {
            return proven;
        }

        private boolean onHandshake(byte[] bytes, int offset, int length) {
            for (Handshake handshake : handshakes) {
                Handshake.Message message = handshake.decode(bytes, offset, length);
                if (message != null) {
                    return onMessage(handshake, message);
                }
            }
            explainRefusal(length == 0 ? 0 : bytes[offset]);
            return false;
        }

        private boolean onMessage(Handshake handshake, Handshake.Message message) {
            return switch (message) {
                case Handshake.Offer offer -> onOffer(handshake, offer);
                case Handshake.Challenge challenge -> {
                    SecureLink link = byNonce.get(challenge.senderNonce());
                    // Unlike an offer, an answer that is accepted cannot be a recording.
                    proven = link != null && link.onChallenge(handshake, challenge);
                    yield proven;
                }
            };
        }

        private void explainRefusal(byte type) {
            if (type == Handshake.OFFER) {
                inner.rejectFrame(Rejection.OTHER_SECRET);
            } else if (type != FrameCipher.SEALED && type != Handshake.CHALLENGE) {
                inner.rejectFrame(Rejection.SECRET_NEEDED);
            }
        }

        private boolean onOffer(Handshake handshake, Handshake.Offer offer) {
            long now = clock.getAsLong();
            Handshake.Challenge challenge = senders.onOffer(handshake, offer, now);
            if (challenge != null) {
                links.answer(offer.address(), handshake.encode(challenge), now);
                answersWaiting = links.hasAnswersWaiting();
            }
            return challenge != null;
        }
    }

    private final class SecureLink implements GatheringLink {
        private final String address;
        private final Link link;
        private UUID nonce = newNonce();
        private @Nullable UUID receiverNonce;
        private @Nullable FrameCipher seal;
        private @Nullable Secret sealSecret;
        private int nextSecret;
        private long counter;
        private long bytesSealed;
        private long offersSent;
        private long lastAnswered;
        private long retryNanos = FIRST_RETRY_NANOS;
        private long nextOffer;
        private @Nullable Rejection rejection;

        SecureLink(String address) {
            this.address = address;
            this.nextOffer = clock.getAsLong();
            this.link = links.acquire(address, nextOffer);
            link.supervise((reason, _) -> rejection = reason);
            byNonce.put(nonce, this);
        }

        @Override
        public int maxFrameLength() {
            return Math.min(link.maxFrameLength(), MOST_FRAME_BYTES) - FrameCipher.OVERHEAD_BYTES;
        }

        @Override
        public boolean offer(byte[] bytes, int offset, int length) {
            FrameCipher cipher = cipherFor(length);
            return cipher != null
                    && link.offer(sealed.array(), 0, cipher.seal(++counter, bytes, offset, length, sealed));
        }

        /** The cipher works on arrays, so the frame is gathered where its ciphertext will lie. */
        @Override
        public boolean offer(byte[] bytes, int offset, int length, MemorySegment rest) {
            int restLength = Math.toIntExact(rest.byteSize());
            FrameCipher cipher = cipherFor(length + restLength);
            if (cipher == null) {
                return false;
            }
            byte[] frame = sealed.array();
            int start = FrameCipher.HEADER_BYTES;
            System.arraycopy(bytes, offset, frame, start, length);
            MemorySegment.copy(rest, ValueLayout.JAVA_BYTE, 0, frame, start + length, restLength);
            return link.offer(frame, 0, cipher.seal(++counter, frame, start, length + restLength, sealed));
        }

        @Override
        public int longPathBytes() {
            return link.longPathBytes();
        }

        @Override
        public String trouble() {
            String trouble = link.trouble();
            if (!trouble.isEmpty() || offersSent <= lastAnswered + 1) {
                return trouble;
            }
            return rejection == null
                    ? StampHandshake.describeSilence(address, ownAddress)
                    : rejection.describe(address);
        }

        @Override
        public boolean isRefused() {
            return link.isRefused();
        }

        @Override
        public void close() {
            byNonce.remove(nonce);
            links.release(address, clock.getAsLong());
        }

        boolean onChallenge(Handshake handshake, Handshake.Challenge challenge) {
            if (challenge.number() <= lastAnswered || challenge.number() > offersSent) {
                return false;
            }
            lastAnswered = challenge.number();
            rejection = null;
            nextSecret = 0;
            retryNanos = OFFER_PERIOD_NANOS;
            if (!challenge.receiverNonce().equals(receiverNonce)) {
                receiverNonce = challenge.receiverNonce();
                seal = new FrameCipher(receiverNonce, handshake.linkKey(nonce, receiverNonce));
                sealSecret = handshake.secret();
            }
            return true;
        }

        void onChangeTo(Secrets latest) {
            if (sealSecret != null && !latest.all().contains(sealSecret)) {
                seal = null;
                sealSecret = null;
                receiverNonce = null;
            }
            nextSecret = 0;
            nextOffer = clock.getAsLong();
            retryNanos = FIRST_RETRY_NANOS;
        }

        /** Returns the cipher with which to seal a frame, or null if the frame cannot go now. */
        private @Nullable FrameCipher cipherFor(int length) {
            long now = clock.getAsLong();
            if (now - nextOffer >= 0) {
                sendOffer(now);
            }
            if (seal == null || !link.hasRoom(length + FrameCipher.OVERHEAD_BYTES)) {
                return null;
            }
            bytesSealed += length + 1024;
            lastSealed = this;
            return seal;
        }

        private void sendOffer(long now) {
            if (bytesSealed > bytesPerKey) {
                // The old key serves until the new nonce has been answered.
                bytesSealed = 0;
                byNonce.remove(nonce);
                nonce = newNonce();
                byNonce.put(nonce, this);
            }
            byte[] offer = handshakes.get(nextSecret).encode(new Handshake.Offer(nonce, offersSent + 1, ownAddress));
            if (link.offer(offer, 0, offer.length)) {
                offersSent++;
                nextSecret = (nextSecret + 1) % handshakes.size();
                nextOffer = now + retryNanos;
                retryNanos = Math.min(2 * retryNanos, OFFER_PERIOD_NANOS);
            }
        }
    }
}
