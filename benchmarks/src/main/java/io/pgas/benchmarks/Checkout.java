package io.pgas.benchmarks;

import java.net.URI;
import java.nio.file.Path;

/** Where this module's files are, found from where its classes were loaded. */
final class Checkout {
    static final Path CLASSES = Path.of(URI.create(
            Checkout.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    static final Path TARGET = CLASSES.resolve("..").normalize();
    static final Path C_SOURCES = TARGET.resolve("../src/main/c").normalize();
    static final Path COMMAND = TARGET.resolve("../../pgas").normalize();

    private Checkout() {}
}
