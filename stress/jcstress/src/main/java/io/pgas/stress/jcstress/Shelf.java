package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.FIRST_RANK;
import static io.pgas.stress.jcstress.Stage.SECOND_RANK;

import io.pgas.Pgas;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Collections that both acting ranks have open, handed out in turn and emptied, because opening one for each state is slow. */
final class Shelf<C extends Collection<Long>> {
    private static final int SIZE = 4 * Effort.SHORT_BATCH;

    /** One collection, as each of the two ranks has it. */
    record Views<C>(C first, C second) {}

    private final List<Views<C>> collections;
    private final AtomicInteger taken = new AtomicInteger();

    Shelf(BiFunction<Pgas, String, C> open) {
        collections = IntStream.range(0, SIZE)
                .mapToObj(Integer::toString)
                .map(name -> new Views<>(open.apply(FIRST_RANK, name), open.apply(SECOND_RANK, name)))
                .toList();
    }

    /** Returns a collection that holds exactly {@code elements}, added by the two ranks in turn. */
    Views<C> take(long... elements) {
        Views<C> views = collections.get(Math.floorMod(taken.getAndIncrement(), SIZE));
        views.first.clear();
        for (int index = 0; index < elements.length; index++) {
            (index % 2 == 0 ? views.first : views.second).add(elements[index]);
        }
        return views;
    }
}
