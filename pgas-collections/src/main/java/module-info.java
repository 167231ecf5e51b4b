import org.jspecify.annotations.NullMarked;

/** Lock-free distributed map, queue and list, and the codecs of their contents. */
@NullMarked
module io.pgas.collections {
    requires transitive io.pgas;
    requires static transitive org.jspecify;

    exports io.pgas.collections;

    provides io.pgas.internal.route.ServiceProvider with
            io.pgas.collections.internal.names.CatalogService;
}
