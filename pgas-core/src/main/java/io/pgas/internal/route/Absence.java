package io.pgas.internal.route;

/** A rank that will never take part in a collective, because it was lost or else because it closed or failed. */
public record Absence(int rank, boolean lost) {}
