package io.pgas.internal.function;

/**
 * A function as its caller names it.
 *
 * @param number stands for the name in this rank's messages
 * @param codecs describes the encodings of the argument and the result, on which caller and handler must agree
 */
public record Callee(int number, String name, String codecs) {}
