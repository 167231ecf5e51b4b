package io.pgas.spring.internal.value;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Decides by its name alone whether a class may be stored, and so whether stored data may have it loaded. */
public final class AllowedClasses {
    /** Without their subpackages, which hold reflection, method handles and the like. */
    private static final Set<String> JDK_PACKAGES = Set.of(
            "java.lang",
            "java.math",
            "java.sql",
            "java.time",
            "java.time.chrono",
            "java.time.temporal",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "java.util.concurrent.locks");

    /** What Spring itself puts into sessions and caches. */
    private static final List<String> COMMON = List.of(
            Fields.class.getName(),
            "java.net.URI",
            "java.net.URL",
            "org.springframework.data.domain",
            "org.springframework.security",
            "org.springframework.context.support.DefaultMessageSourceResolvable",
            "org.springframework.util.LinkedCaseInsensitiveMap",
            "org.springframework.util.LinkedMultiValueMap",
            "org.springframework.util.MultiValueMapAdapter",
            "org.springframework.validation",
            "org.springframework.web.servlet.FlashMap",
            "org.springframework.web.util.HttpSessionMutexListener");

    private final List<String> prefixes = new ArrayList<>(COMMON);
    private final ClassLoader loader;

    /** Allows these packages with their subpackages, or these classes with their nested ones, beside the common ones. */
    public AllowedClasses(Collection<String> names, ClassLoader loader) {
        this.prefixes.addAll(names);
        this.loader = loader;
    }

    boolean allows(String className) {
        if (className.startsWith("[")) {
            String element = className.replaceFirst("^\\[+", "");
            return element.length() == 1
                    || (element.endsWith(";") && allows(element.substring(1, element.length() - 1)));
        }
        String packageName = className.substring(0, Math.max(0, className.lastIndexOf('.')));
        // Arrays of these interfaces come with varargs and generic code.
        if (JDK_PACKAGES.contains(packageName) || className.equals("java.io.Serializable")) {
            return true;
        }
        for (String prefix : prefixes) {
            if (prefix.equals(packageName)
                    || prefix.equals(className)
                    || (className.startsWith(prefix) && ".$".indexOf(className.charAt(prefix.length())) >= 0)) {
                return true;
            }
        }
        return false;
    }

    void require(String className) {
        if (!allows(className)) {
            throw new IllegalArgumentException(className + " is outside the application's packages, and no other class"
                    + " is loaded because stored data names it; if you trust it, add it or its package to"
                    + " pgas.allowed-packages");
        }
    }

    Class<?> load(String className) throws ClassNotFoundException {
        require(className);
        return Class.forName(className, false, loader);
    }
}
