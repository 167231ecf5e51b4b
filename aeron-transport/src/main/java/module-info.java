import org.jspecify.annotations.NullMarked;

/** The transport between hosts, over Aeron UDP. It has no API: the core finds it as a service. */
@NullMarked
module io.pgas.aeron {
    requires io.aeron.client;
    requires io.aeron.driver;
    requires io.pgas;
    requires org.agrona;

    provides io.pgas.internal.transport.TransportProvider with
            io.pgas.aeron.internal.AeronTransportProvider;
}
