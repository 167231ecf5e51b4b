package io.pgas.collections.sequences;

import static io.pgas.collections.sequences.Call.contains;
import static io.pgas.collections.sequences.Call.contents;
import static io.pgas.collections.sequences.Call.iterateAndRemove;
import static io.pgas.collections.sequences.Call.remove;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Chain;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.list.ListOperations;
import io.pgas.collections.internal.names.Structure;
import io.pgas.testing.steps.Participant;
import java.util.List;

class ListEveryStepTest extends Interruptions<ListEveryStepTest.Handles> {
    /** Appends even items on the home rank and odd ones on the other. */
    record Handles(List<LinkedChain> byRank) implements Chain {
        @Override
        public void step(Scan scan) {
            byRank.getFirst().step(scan);
        }
    }

    /** An empty list has two pages of slots on each rank, and a removed last node. */
    ListEveryStepTest() {
        super(ListKind.INSTANCE, 2, 0, 5);
    }

    @Override
    Handles handle(Participant participant, Structure structure) {
        var parts = structure.shards(ListOperations.TABLE);
        return new Handles(List.of(new LinkedChain(parts, 0, 0), new LinkedChain(parts, 0, 1)));
    }

    @Override
    Call<Handles> add(long item) {
        return new Call<>(
                "add " + item,
                list -> {
                    list.byRank.get((int) item % 2).append(Codec.LONG.encode(item));
                    return true;
                },
                model -> model.add(item));
    }

    @Override
    List<List<Call<Handles>>> beginnings() {
        return List.of(List.of(), List.of(add(1), remove(1), add(2)), List.of(add(1), add(2), add(4), add(3)));
    }

    @Override
    List<Call<Handles>> victimsCalls() {
        return List.of(add(5), contains(3), remove(2), iterateAndRemove(2));
    }

    @Override
    List<List<Call<Handles>>> survivorsScripts() {
        return List.of(
                List.of(contents(), add(7), remove(5), add(6), contents()),
                List.of(remove(3), remove(1), remove(4), add(9), add(8), contents()),
                aroundChurn(List.of(add(6), remove(2), remove(1)), List.of(add(7), add(8))));
    }
}
