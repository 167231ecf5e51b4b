import org.jspecify.annotations.NullMarked;

/** The counters of a rank or client as Micrometer meters. */
@NullMarked
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Micrometer has only a module name.
module io.pgas.micrometer {
    requires transitive io.pgas;
    requires transitive micrometer.core;
    requires static io.pgas.collections;
    requires static transitive org.jspecify;

    exports io.pgas.micrometer;
}
