package io.pgas.property;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * One step against an allocator.
 *
 * @param bytes the size, if the action allocates
 * @param which picks among the things that the action could apply to, modulo their number
 */
public record Move<A>(A action, int bytes, int which) {
    /** Returns games that are long enough to fill a small heap. */
    public static <A> Arbitrary<List<Move<A>>> games(
            Arbitrary<A> actions, Arbitrary<Long> sizes, int leastBytes, int mostMoves) {
        return Combinators.combine(actions, sizes, Arbitraries.integers().between(0, 99))
                .as((action, bytes, which) -> new Move<A>(action, Math.max(leastBytes, bytes.intValue()), which))
                .list()
                .ofMinSize(40)
                .ofMaxSize(mostMoves);
    }
}
