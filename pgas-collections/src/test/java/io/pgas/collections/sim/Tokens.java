package io.pgas.collections.sim;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * The history of a container whose every element is a number that is inserted once: a queue, a list, or the values of one key. That
 * lets it check linearizability's consequences without a search. An operation is in doubt from its start until it says otherwise,
 * so one whose thread is killed stays so.
 */
final class Tokens {
    private static final long NEVER = Long.MAX_VALUE;

    private static final class Token {
        long insertStart;
        long insertEnd = NEVER;
        long takeStart = NEVER;
        long takeEnd = NEVER;
        boolean refused;
        boolean seen;
    }

    /** Something that looked for the tokens in {@code scope}, and would have found any that was there throughout. */
    private record Search(long start, long end, LongPredicate scope, Collection<Long> found) {}

    private final World world;
    private final String name;
    private final List<Token> tokens = new ArrayList<>();
    private final List<Search> searches = new ArrayList<>();
    private long clock;
    private int takesInDoubt;

    Tokens(World world, String name) {
        this.world = world;
        this.name = name;
    }

    static byte[] encode(long token) {
        return Codec.LONG.encode(token);
    }

    static Long decode(byte[] bytes) {
        return bytes == null ? null : Codec.LONG.decode(bytes);
    }

    /** Returns a token that has been offered, or the next to be. */
    long any() {
        return world.dice.nextInt(tokens.size() + 1);
    }

    /** Runs an operation that is given a new token and tells whether it inserted it. */
    void insert(LongPredicate operation) {
        Token token = new Token();
        token.insertStart = ++clock;
        tokens.add(token);
        try {
            token.refused = !operation.test(tokens.size() - 1);
            token.insertEnd = token.refused ? NEVER : ++clock;
        } catch (RankUnavailableException lost) {
            token.refused = lost.outcome() == Outcome.NOT_APPLIED;
            throw lost;
        }
    }

    /** Runs an operation that removes and returns a token of {@code scope}, or returns null if there is none. */
    void take(LongPredicate scope, Supplier<Long> operation) {
        long start = ++clock;
        takesInDoubt++;
        Long taken;
        try {
            taken = operation.get();
        } catch (RankUnavailableException lost) {
            takesInDoubt -= lost.outcome() == Outcome.NOT_APPLIED ? 1 : 0;
            world.reachedIf(lost.outcome() == Outcome.UNKNOWN, Rare.REMOVAL_IN_DOUBT);
            throw lost;
        }
        takesInDoubt--;
        if (taken == null) {
            searches.add(new Search(start, ++clock, scope, List.of()));
            return;
        }
        Token token = see(taken, NEVER);
        token.takeStart = start;
        token.takeEnd = ++clock;
    }

    /** Runs an operation that returns the tokens of {@code scope}, oldest first. */
    void search(LongPredicate scope, Supplier<List<Long>> operation) {
        long start = ++clock;
        List<Long> found = operation.get();
        seeInOrder(found, start);
        searches.add(new Search(start, ++clock, scope, found));
    }

    /** Checks the history against the final contents, oldest first. */
    void audit(List<Long> contents) {
        seeInOrder(contents, NEVER);
        int missing = 0;
        for (int number = 0; number < tokens.size(); number++) {
            Token token = tokens.get(number);
            require(!(token.refused && token.seen), "%d is there though its insertion was not applied", number);
            if (token.takeEnd != NEVER || contents.contains((long) number)) {
                requireFound(number);
            } else if (token.insertEnd != NEVER || token.seen) {
                missing++;
            }
        }
        require(missing <= takesInDoubt, "%d elements are lost, with %d removals in doubt", missing, takesInDoubt);
    }

    /** Checks that no token was taken while an older one stayed. */
    void auditFirstInFirstOut(List<Long> contents) {
        for (int older = 0; older < tokens.size(); older++) {
            Token first = tokens.get(older);
            if (first.takeEnd != NEVER || contents.contains((long) older)) {
                for (Token second : tokens) {
                    boolean overtook = first.insertEnd < second.insertStart && second.takeEnd < first.takeStart;
                    require(!overtook, "%d was overtaken", older);
                }
            }
        }
    }

    private void requireFound(long number) {
        Token token = tokens.get((int) number);
        for (Search search : searches) {
            boolean wasThere = token.insertEnd < search.start && search.end < token.takeStart;
            require(!wasThere || !search.scope.test(number) || search.found.contains(number), "%d was missed", number);
        }
    }

    private void seeInOrder(List<Long> found, long start) {
        require(new HashSet<>(found).size() == found.size(), "an element is there twice in %s", found);
        long newestStart = 0;
        for (long number : found) {
            Token token = see(number, start);
            require(token.insertEnd > newestStart, "%d is out of order in %s", number, found);
            newestStart = Math.max(newestStart, token.insertStart);
        }
    }

    /** Notes a sighting by an operation that began at {@code start}. */
    private Token see(long number, long start) {
        require(number >= 0 && number < tokens.size(), "%d was never inserted", number);
        Token token = tokens.get((int) number);
        require(token.takeEnd == NEVER || token.takeEnd > start, "%d came back after it had been taken", number);
        token.seen = true;
        return token;
    }

    @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency.
    private void require(boolean kept, String format, Object... arguments) {
        if (!kept) {
            throw new Violation(name + ": " + String.format(format, arguments));
        }
    }
}
