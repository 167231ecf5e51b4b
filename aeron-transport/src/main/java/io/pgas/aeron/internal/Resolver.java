package io.pgas.aeron.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** Looks up all the addresses of a host name, in the order that the JVM prefers, which may block. */
@FunctionalInterface
interface Resolver {
    InetAddress[] resolve(String name) throws UnknownHostException;
}
