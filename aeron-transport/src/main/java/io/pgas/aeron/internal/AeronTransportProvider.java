package io.pgas.aeron.internal;

import io.pgas.PgasException;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.net.InetAddress;

/** Starts the Aeron transport. It names no Aeron type, so that it loads without Aeron's jars and can ask for them. */
public final class AeronTransportProvider implements TransportProvider {
    private static final String AERON_VERSION = "1.49.3";
    private static final String AGRONA_JAR = "org.agrona:agrona:2.3.2";
    private static final String CLIENT_JAR = "io.aeron:aeron-client:" + AERON_VERSION;
    private static final String DRIVER_JAR = "io.aeron:aeron-driver:" + AERON_VERSION;
    private static final String UNSAFE_PACKAGE = "jdk.internal.misc";

    /** For {@link java.util.ServiceLoader}. */
    public AeronTransportProvider() {}

    @Override
    public Transport start(Settings settings) {
        Module agrona = require("org.agrona.DirectBuffer", AGRONA_JAR).getModule();
        require("io.aeron.ErrorCode", CLIENT_JAR);
        require("io.aeron.driver.ThreadingMode", DRIVER_JAR);
        if (!Object.class.getModule().isExported(UNSAFE_PACKAGE, agrona)) {
            throw new PgasException("Aeron needs a JVM option that is missing: add --add-opens java.base/"
                    + UNSAFE_PACKAGE + "=" + (agrona.isNamed() ? agrona.getName() : "ALL-UNNAMED")
                    + " to the java command");
        }
        try {
            return AeronTransport.start(settings, InetAddress::getAllByName);
        } catch (LinkageError mismatch) {
            throw new PgasException(
                    "the Aeron or Agrona on the class path is not a release that this transport drives (" + mismatch
                            + "): use aeron-driver and aeron-client of one release, such as " + DRIVER_JAR + ", "
                            + CLIENT_JAR + " and " + AGRONA_JAR,
                    mismatch);
        }
    }

    @Override
    public boolean isPortClosed(String address) {
        return AddressProbe.isPortClosed(address, InetAddress::getAllByName);
    }

    private static Class<?> require(String className, String jar) {
        try {
            return Class.forName(className, false, AeronTransportProvider.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError missing) {
            throw new PgasException(
                    "the Aeron transport needs a jar that is missing: add " + jar + " to the class path", missing);
        }
    }
}
