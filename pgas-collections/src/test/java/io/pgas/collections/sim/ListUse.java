package io.pgas.collections.sim;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.list.ListOperations;
import io.pgas.collections.internal.names.Placement;
import io.pgas.internal.route.Cluster;
import java.util.List;

/** Appends, removes, finds and iterates on one list. Each takes several trips, between which anything may happen. */
final class ListUse implements Workload {
    private final World world;
    private final Named<LinkedChain> list;
    private final Tokens tokens;

    ListUse(World world, Cluster observer) {
        this.world = world;
        int home = world.dice.nextInt(observer.size());
        list = new Named<>(
                world,
                observer,
                ListKind.INSTANCE,
                List.of(Codec.LONG),
                Placement.everywhere(observer.size()),
                home,
                (process, structure) -> new LinkedChain(
                        structure.shards(ListOperations.TABLE), home, process.rank() < 0 ? home : process.rank()));
        tokens = new Tokens(world, "list");
    }

    @Override
    public void operate(Node node) {
        LinkedChain chain = list.in(node);
        Elements<Long> elements = new Elements<>(chain, Codec.LONG);
        long wanted = tokens.any();
        switch (world.dice.nextInt(8)) {
            case 0, 1, 2 ->
                tokens.insert(token -> {
                    chain.append(Tokens.encode(token));
                    return true;
                });
            case 3, 4, 5 -> tokens.take(token -> token == wanted, () -> elements.remove(wanted) ? wanted : null);
            case 6 ->
                tokens.search(token -> token == wanted, () -> elements.contains(wanted) ? List.of(wanted) : List.of());
            default -> tokens.search(_ -> true, elements::copy);
        }
    }

    @Override
    public void audit(Cluster observer) {
        tokens.audit(new Elements<>(list.in(observer), Codec.LONG).copy());
    }
}
