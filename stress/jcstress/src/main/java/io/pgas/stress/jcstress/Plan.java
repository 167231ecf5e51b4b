package io.pgas.stress.jcstress;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Which tests run on which routes. The tests are the public classes nested in the suites. */
final class Plan {
    private static final List<Class<?>> SUITES = List.of(
            Litmus.class,
            Atomics.class,
            SegmentRaces.class,
            ViewRaces.class,
            TransferRaces.class,
            MapRaces.class,
            QueueRaces.class,
            ListRaces.class,
            StackRaces.class,
            Controls.class);

    /** In a quick run every test takes the mapped route, and these take the own and the Aeron route and a mixture too. */
    private static final Set<Class<?>> QUICK_ON_MORE_ROUTES =
            Set.of(Litmus.StoreBuffering.class, Atomics.Add.class, ViewRaces.AddAgainstAdd.class);

    /** These break or race what only a mapped heap gives access to. */
    private static final Set<Class<?>> NEVER_OVER_AERON = Set.of(
            Controls.DroppedFence.class,
            Controls.DroppedGuard.class,
            Controls.ViewOutlived.class,
            Controls.CarelessMove.class,
            Controls.UncheckedRead.class,
            MapRaces.CompactionAgainstUpdates.class,
            MapRaces.ReuseAgainstGet.class);

    /** In these the first actor has a view, which needs memory in its address space. */
    private static final Set<Class<?>> FIRST_ACTOR_VIEWS = Set.of(ViewRaces.class.getClasses());

    /** One test on one choice of routes, in a JVM of its own. */
    record Fork(Class<?> test, Routes routes) {
        /** Tells whether the test is broken on purpose, and must show a forbidden outcome. */
        boolean isControl() {
            return test.getDeclaringClass() == Controls.class;
        }

        boolean isSlow() {
            return routes.usesAeron() || test.isAnnotationPresent(Slow.class);
        }

        /** Returns the name that a slice is matched against, such as "own+aeron/Atomics.Add". */
        String name() {
            return routes.label() + "/" + test.getDeclaringClass().getSimpleName() + "." + test.getSimpleName();
        }
    }

    private Plan() {}

    static List<Class<?>> tests() {
        return SUITES.stream()
                .flatMap(suite -> Stream.of(suite.getClasses()).sorted(Comparator.comparing(Class::getName)))
                .toList();
    }

    static List<Fork> forks(boolean full) {
        List<Fork> forks = new ArrayList<>();
        for (Routes routes : Routes.values()) {
            for (Class<?> test : tests()) {
                if (isInFull(test, routes) && (full || isInQuick(test, routes))) {
                    forks.add(new Fork(test, routes));
                }
            }
        }
        return forks;
    }

    private static boolean isInFull(Class<?> test, Routes routes) {
        if (routes.usesAeron() && NEVER_OVER_AERON.contains(test)) {
            return false;
        }
        if (routes == Routes.ALL_AERON && FIRST_ACTOR_VIEWS.contains(test)) {
            return false;
        }
        return !routes.isMixed() || test.isAnnotationPresent(AcrossRoutes.class);
    }

    private static boolean isInQuick(Class<?> test, Routes routes) {
        return switch (routes) {
            case ALL_MAPPED -> true;
            case ALL_OWN, ALL_AERON -> QUICK_ON_MORE_ROUTES.contains(test);
            case MAPPED_AND_AERON -> QUICK_ON_MORE_ROUTES.contains(test) || test == Controls.NonAtomicAdd.class;
            case OWN_AND_MAPPED, OWN_AND_AERON -> false;
        };
    }
}
