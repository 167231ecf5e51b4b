package io.pgas.internal.function;

import io.pgas.internal.memory.Spinner;
import io.pgas.internal.rma.KeptFailures;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Takes a rank's messages in, runs its handlers and completes its futures, on whichever thread has the {@link Turn}. A handler may
 * lose the turn and get it back, so all that the loop needs afterwards lies in fields.
 */
final class Dispatcher {
    /** What follows a wait for an answer. */
    interface AfterWait extends AutoCloseable {
        @Override
        void close();
    }

    private final Rings rings;
    private final Outboxes outboxes;
    private final Registry registry;
    private final Consumer<Throwable> onFailure;
    private final Inbox[] inboxes;
    private final Turn turn;
    private final Spinner spinner = new Spinner();
    private final KeptFailures failedSends = new KeptFailures();

    /** Only the holder of the turn writes it. */
    private final AtomicLong handled = new AtomicLong();

    private int nextInbox;
    private volatile boolean isStopped;

    Dispatcher(String threadName, Rings rings, Outboxes outboxes, Registry registry, Consumer<Throwable> onFailure) {
        this.rings = rings;
        this.outboxes = outboxes;
        this.registry = registry;
        this.onFailure = onFailure;
        this.inboxes = IntStream.range(0, rings.size())
                .mapToObj(rank -> new Inbox(rings, outboxes.to(rank), rank))
                .toArray(Inbox[]::new);
        this.turn = new Turn(threadName, this::run, this::wake);
    }

    Turn turn() {
        return turn;
    }

    /** Returns how many messages have been dealt with. All that their handlers sent had been posted by then. */
    long handled() {
        return handled.get();
    }

    boolean isRunningOnThisThread() {
        return turn.isHeld();
    }

    /** Throws, once, what calls without a future have failed with. */
    void throwFailedSends() {
        failedSends.throwAny();
    }

    void stop() {
        isStopped = true;
        wake();
    }

    /** Sends what is packed. A handler then gives up its turn, and any other thread spins briefly, which may save it a sleep. */
    AfterWait beforeWaitingFor(Future<?> answer) {
        if (!answer.isDone()) {
            outboxes.flush();
            if (turn.isHeld()) {
                turn.suspend();
                return turn::resume;
            }
            long start = System.nanoTime();
            while (!answer.isDone() && spinner.spin(start)) {
                outboxes.flush();
            }
        }
        return () -> {};
    }

    private void run() {
        try {
            while (mayGoOn()) {
                long doorbell = rings.doorbell();
                boolean found = dispatchRound();
                outboxes.flush();
                if (!found && mayGoOn()) {
                    idle(doorbell);
                }
            }
        } catch (RuntimeException | Error failure) {
            onFailure.accept(failure);
        }
    }

    private boolean mayGoOn() {
        return !turn.isWanted() && !isStopped;
    }

    private void idle(long doorbell) {
        if (turn.isHeldByNeedlessVirtualThread()) {
            turn.startSuccessor();
        } else {
            rings.awaitDoorbell(doorbell);
        }
    }

    private void wake() {
        try {
            rings.ringOwnDoorbell();
        } catch (RuntimeException rankHasEnded) {
            // The holder's wait on the same word fails likewise.
        }
    }

    private boolean dispatchRound() {
        boolean found = false;
        for (int count = 0; count < inboxes.length && mayGoOn(); count++) {
            Inbox inbox = inboxes[nextInbox];
            nextInbox = nextInbox + 1 == inboxes.length ? 0 : nextInbox + 1;
            found |= inbox.fill();
            while (inbox.hasMessage() && mayGoOn()) {
                deliver(inbox, inbox.take());
                // An interrupt that one handler leaves is not meant for the next.
                Thread.interrupted();
                handled.setRelease(handled.getPlain() + 1);
            }
        }
        return found;
    }

    private void deliver(Inbox inbox, Message message) {
        try {
            switch (message.kind()) {
                case Message.DEFINITION -> inbox.define(message.toCallee());
                case Message.SEND, Message.CALL -> serve(inbox, message);
                default -> answer(inbox, message);
            }
        } finally {
            turn.reclaim();
        }
    }

    private void serve(Inbox inbox, Message call) {
        Inbox.Binding binding = inbox.binding(call.function());
        if (binding.body == null) {
            binding.body = registry.find(binding.callee);
        }
        Registry.Body body = binding.body;
        if (body == null) {
            inbox.toSender().reply(Message.failure(call.ticket(), registry.explainMissing(binding.callee), ""));
            return;
        }
        byte[] result;
        try {
            result = body.apply(call.payload(), call.kind() == Message.CALL);
        } catch (Throwable thrown) {
            StringWriter trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            String reason = "ran \"" + binding.callee.name() + "\", which threw " + thrown;
            inbox.toSender().reply(Message.failure(call.ticket(), reason, trace.toString()));
            return;
        }
        if (call.kind() == Message.CALL) {
            inbox.toSender()
                    .reply(
                            result == null
                                    ? new Message(Message.NULL_RESULT, 0, call.ticket(), Message.EMPTY)
                                    : new Message(Message.RESULT, 0, call.ticket(), result));
        }
    }

    private void answer(Inbox inbox, Message message) {
        if (message.ticket() == Message.NO_TICKET) {
            failedSends.keep(inbox.sender(), message.toException(inbox.sender()));
            return;
        }
        Answer<?> answer = inbox.toSender().takeAnswer(message.ticket());
        if (answer != null) {
            answer.receive(message, inbox.sender());
        }
    }
}
