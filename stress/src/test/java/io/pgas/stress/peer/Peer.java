package io.pgas.stress.peer;

import io.pgas.GlobalPtr;
import io.pgas.testing.Child;

/** A rank in another process, which does what the test tells it and otherwise sleeps. Not thread-safe. */
public record Peer(Child process) {
    /** Has it attach a segment. */
    public GlobalPtr attach(long bytes) {
        return new GlobalPtr(Long.parseLong(ask("attach", bytes)));
    }

    /** Has it detach a segment. */
    public void detach(GlobalPtr segment) {
        ask("detach", segment.bits());
    }

    /** Has it carry out a command of {@link PeerProgram}, and returns the result or the exception as text. */
    public String ask(String command, long... arguments) {
        tell(command, arguments);
        return answer();
    }

    /** Gives it a command without waiting for the {@link #answer}. */
    public void tell(String command, long... arguments) {
        StringBuilder line = new StringBuilder(command);
        for (long argument : arguments) {
            line.append(' ').append(argument);
        }
        process.send(line.toString());
    }

    /** Waits for the result of the oldest unanswered command. */
    public String answer() {
        return process.awaitLine(PeerProgram.ANSWER);
    }
}
