package io.pgas.stress.structure;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toCollection;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.pgas.GlobalPtr;
import io.pgas.internal.heap.PointerLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Holds the published modules to one rule: a package uses only the layers below its own.
 *
 * <p>The API's packages are in no layer, since a public type such as {@code GlobalPtr} is both used and implemented
 * inside. They are seen through instead: whoever uses a public type uses every internal class that it leads to. So all
 * may throw {@code PgasException}, but nothing below the runtime may touch {@code Pgas}, whose {@code join} starts it.
 * The one reference that may point upwards is a sealed interface's {@code permits}, which runs no code.
 *
 * <p>ArchUnit does not see a bare cast, or a constant that javac has inlined.
 */
final class LayeringTest {
    private static final String CORE = "io.pgas.internal.";
    private static final String COLLECTIONS = "io.pgas.collections.internal.";
    private static final String REPLICATION = "io.pgas.replication.internal.";
    private static final String COMMAND = "io.pgas.cli.internal.";
    private static final String SAMPLES = "io.pgas.samples";

    private static final List<String> API = List.of(
            "io.pgas", "io.pgas.collections", "io.pgas.collections.chronicle", "io.pgas.jackson", "io.pgas.micrometer");

    /** From the bottom up. The packages of one layer do not use each other. */
    private static final List<List<String>> LAYERS = List.of(
            layer(CORE, "linux", "memory", "transport", "wire"),
            layer(CORE, "heap"),
            layer(CORE, "config", "pool", "route"),
            layer(CORE, "cluster", "ordered"),
            layer(CORE, "protocol", "rma", "secure"),
            layer(CORE, "collective", "host", "network", "reclaim"),
            layer(CORE, "window"),
            layer(CORE, "runtime"),
            layer(CORE, "array", "function"),
            List.of("io.pgas.aeron.internal"),
            layer(REPLICATION, "copy"),
            layer(REPLICATION, "protocol"),
            layer(REPLICATION, "consensus"),
            layer(REPLICATION, "holder"),
            layer(COLLECTIONS, "codec"),
            layer(COLLECTIONS, "shard"),
            layer(COLLECTIONS, "events"),
            layer(COLLECTIONS, "partition"),
            layer(COLLECTIONS, "chain"),
            layer(COLLECTIONS, "names"),
            layer(COLLECTIONS, "counter", "list", "lock", "map", "queue", "topic", "work"),
            layer(COLLECTIONS, "backup", "format1", "sweep"),
            List.of("io.pgas.jackson.internal"),
            layer(COMMAND, "json", "program", "syntax"),
            layer(COMMAND, "doctor", "launch", "linktest", "service"),
            List.of("io.pgas.cli.internal", SAMPLES));

    private static JavaClasses published;

    @BeforeAll
    static void readClasses() {
        ArchConfiguration.withThreadLocalScope(configuration -> {
            configuration.setResolveMissingDependenciesFromClassPath(false);
            published = new ClassFileImporter()
                    .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                    .withImportOption(
                            location -> !location.contains("/test-support/") && !location.contains("/io/pgas/stress/"))
                    .importPackages("io.pgas");
        });
    }

    @Test
    void everyPackageIsInTheApiOrInALayer() {
        Set<String> listed = new TreeSet<>(API);
        LAYERS.forEach(listed::addAll);
        assertEquals(listed, published.stream().map(JavaClass::getPackageName).collect(toCollection(TreeSet::new)));
    }

    @Test
    void aPackageUsesOnlyTheLayersBelowItsOwn() {
        assertEquals("", String.join("\n", violationsOf(LAYERS)), "these uses do not point down the layers");
    }

    @Test
    void theApisPackagesFormNoCycle() {
        slices().matching("io.(**)")
                .should()
                .beFreeOfCycles()
                .check(published.that(resideInAnyPackage(API.toArray(String[]::new))));
    }

    @Test
    void samplesUseOnlyTheApi() {
        noClasses()
                .that()
                .resideInAPackage(SAMPLES)
                .should()
                .dependOnClassesThat(resideInAPackage("io.pgas..")
                        .and(not(resideInAPackage(SAMPLES)))
                        .and(not(resideInAnyPackage(API.toArray(String[]::new)))))
                .check(published);
    }

    @Test
    void aUseIsCaughtEvenThroughAPublicType() {
        String indirect = GlobalPtr.class.getName() + " -> " + PointerLayout.class.getName();
        assertTrue(violationsOf(LAYERS.reversed()).stream().anyMatch(violation -> violation.endsWith(indirect)));
    }

    private static Set<String> violationsOf(List<List<String>> layers) {
        Map<String, Integer> heights = new HashMap<>();
        for (int height = 0; height < layers.size(); height++) {
            for (String name : layers.get(height)) {
                heights.put(name, height);
            }
        }
        Set<String> violations = new TreeSet<>();
        for (JavaClass user : published) {
            Integer own = heights.get(user.getPackageName());
            if (own != null) {
                Map<JavaClass, String> paths = new HashMap<>();
                follow(user, user.getName(), paths);
                paths.forEach((used, path) -> {
                    if (!used.getPackageName().equals(user.getPackageName())
                            && heights.getOrDefault(used.getPackageName(), -1) >= own) {
                        violations.add(path);
                    }
                });
            }
        }
        return violations;
    }

    /** Notes a path to each class that {@code user} uses, directly or through public types. */
    private static void follow(JavaClass user, String path, Map<JavaClass, String> paths) {
        for (Dependency dependency : user.getDirectDependenciesFromSelf()) {
            JavaClass used = dependency.getTargetClass().getBaseComponentType();
            if (!paths.containsKey(used)) {
                String longer = path + " -> " + used.getName();
                paths.put(used, longer);
                if (API.contains(used.getPackageName())) {
                    follow(used, longer, paths);
                }
            }
        }
    }

    private static List<String> layer(String prefix, String... names) {
        return Stream.of(names).map(prefix::concat).toList();
    }
}
