package io.pgas.aeron.internal;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** Looks a host name up, which may block. */
@FunctionalInterface
interface Resolver {
    InetAddress resolve(String name) throws UnknownHostException;
}
