package io.pgas.collections;

import java.util.Collections;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;

/** Runs the JUnit 3 suites that Guava's testlib generates as JUnit 5 dynamic tests. */
public final class GuavaSuites {
    private GuavaSuites() {}

    @SuppressWarnings("JdkObsolete") // JUnit 3 is what Guava generates.
    public static DynamicNode asDynamic(Test test) {
        if (test instanceof TestSuite suite) {
            return DynamicContainer.dynamicContainer(
                    suite.getName(), Collections.list(suite.tests()).stream().map(GuavaSuites::asDynamic));
        }
        TestCase single = (TestCase) test;
        return DynamicTest.dynamicTest(single.getName(), single::runBare);
    }
}
