package io.pgas.internal.config;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pgas.PgasException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/** Asks a launcher that listens at {@code PMI_PORT} for the job's size, in version 1 of PMI's line protocol. */
final class PmiPort {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int MOST_LINES = 16;

    private PmiPort() {}

    static String jobSize(String address, String id) {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            HostAndPort launcher = HostAndPort.parseWithPort(address);
            socket.connect(new InetSocketAddress(launcher.host(), launcher.port()), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            BufferedReader answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
            String size = ask(socket, "cmd=initack pmiid=" + id, answers, "cmd=set size=");
            // The launcher takes a connection that ends without this for a crash, and kills the job.
            ask(socket, "cmd=finalize", answers, "cmd=finalize_ack");
            return size;
        } catch (IOException | IllegalArgumentException failure) {
            throw new PgasException(
                    "the launcher at PMI_PORT=" + address + " does not tell the size of the job ("
                            + failure.getMessage() + "); set PGAS_SIZE",
                    failure);
        }
    }

    /** Sends a line, and returns the rest of the first answer that starts with {@code prefix}. */
    private static String ask(Socket socket, String question, BufferedReader answers, String prefix)
            throws IOException {
        socket.getOutputStream().write((question + "\n").getBytes(US_ASCII));
        for (int count = 0; count < MOST_LINES; count++) {
            String line = answers.readLine();
            if (line != null && line.startsWith(prefix)) {
                return line.substring(prefix.length()).strip();
            }
        }
        throw new EOFException("no answer to " + question);
    }
}
