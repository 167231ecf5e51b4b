package io.pgas.collections.internal.partition;

import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Tally;
import java.util.List;
import java.util.function.Consumer;

/**
 * Takes from a {@link Partition}'s count what dead callers left in it, while others go on adding and removing keys.
 *
 * <p><b>Correctness.</b> An entry is coloured or not, by a bit in its link, and the count's word also counts the coloured
 * ones. An insertion uses the colour that the root names, a replacement keeps the old node's, and a removal counts out the
 * colour that its CAS saw. Between two steps, every operation under way ends.
 *
 * <ol>
 *   <li>New entries are coloured from now on.
 *   <li>A walk colours the others.
 *   <li>So every entry is coloured, and the whole count is declared so, error included. New entries get no colour from now on.
 *   <li>A walk takes the colour off again, by a CAS on each link. Each coloured entry is thus either found by the walk or
 *       counted out by its remover, and never both.
 *   <li>What the coloured count has beyond the entries found is the error.
 * </ol>
 *
 * <p>Only the last step changes the count of all entries. The first three assume nothing about colours, so a sweeper may stop
 * or die anywhere. A remover that dies meanwhile adds to the error, which this recount or the next one takes away.
 *
 * <p>The weight of the timed entries is corrected in the same way, and the {@link EarliestDeadline} is forgotten.
 */
final class Recount {
    private final Partition partition;
    private final Root root;
    private long recoloured;
    private long recolouredWeight;

    Recount(Partition partition) {
        this.partition = partition;
        this.root = partition.root;
    }

    /** Returns the steps, for {@link io.pgas.internal.pool.Tracer#repairs}. */
    List<Consumer<Guard>> steps(Tally tally) {
        return List.of(
                _ -> {
                    partition.reviewEntries();
                    root.setNewColour(Links.COLOUR);
                },
                guard -> recolourAll(guard, Links.COLOUR),
                _ -> {
                    root.countAllAsColoured();
                    root.setNewColour(0);
                },
                guard -> recolourAll(guard, 0),
                _ -> tally.add(Tally.Item.MISCOUNTS, root.replaceColouredCount(recoloured, recolouredWeight)));
    }

    private void recolourAll(Guard guard, long colour) {
        recoloured = 0;
        recolouredWeight = 0;
        Cursor.of(guard, partition).walk(cursor -> {
            if (cursor.colour() == colour) {
                return true;
            }
            boolean done = cursor.recolour(colour);
            recoloured += done ? 1 : 0;
            recolouredWeight += done ? cursor.weight() : 0;
            return done;
        });
    }
}
