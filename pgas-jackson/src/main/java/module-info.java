import org.jspecify.annotations.NullMarked;

/** JSON codecs for values whose classes change between deploys. */
@NullMarked
module io.pgas.jackson {
    requires transitive io.pgas.collections;
    requires transitive tools.jackson.core;
    requires transitive tools.jackson.databind;
    requires static transitive org.jspecify;

    exports io.pgas.jackson;
}
